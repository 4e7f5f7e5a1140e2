#pragma once

#include "watch/command.hpp"

/// A handle must be one that the program was given, of the right kind, and not yet released for the last time.
/// After a finding the call fails with the error code for that kind of handle, and never reaches the driver.
/// Not seen: a released handle whose place has been given to a new object, thousands of objects later.
namespace clarify::watch::object_lifetime {

void onBadHandle(Call& call, const void* address, Kind wanted);
/// The object is alive only because another one refers to it.
void onUseWithoutReference(Call& call, const Handle& handle);
void onReleasedAgain(Call& call, const Handle& handle);

/// Carries over to `given` what must be remembered of `former`.
void onArgumentReplaced(const KernelArgument& former, KernelArgument& given);
/// Refuses a launch whose argument has been released or freed.
void vetArgument(Call& call, Kernel& kernel, std::size_t index);

/// The block that is to be freed once `after` has finished. Refuses a pointer that is not the start of one.
std::shared_ptr<Storage> vetSvmFree(Call& call, const void* pointer, const Clock& after);

} // namespace clarify::watch::object_lifetime

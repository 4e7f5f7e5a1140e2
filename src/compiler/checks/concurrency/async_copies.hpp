#pragma once

#include "compiler/checks/concurrency/clock.hpp"
#include "compiler/checks/concurrency/shared_accesses.hpp"

/// Asynchronous copies: until a group has waited for a copy's event it must not touch the destination or write the
/// source, and it must wait before it ends. Clarify copies at once, so after a finding the kernel sees the new data.
///
/// Not seen: accesses through pointers that are kept in memory, and a copy that only part of a group makes.
namespace clarify::compiler {

/// Sets SharedAccess::inCopy.
void markCopyAccesses(llvm::Function& function, llvm::MutableArrayRef<SharedAccess> accesses);

/// Tells the runtime of each copy and each wait, and of the accesses that may meet a copy while any is pending.
void watchAsyncCopies(Kernel& kernel, Clock& clock, llvm::ArrayRef<SharedAccess> accesses);

/// Removes the calls that builtins/async_copies.cl leaves for this check, whether it ran or not.
void removeCopyMarks(llvm::Function& function);

} // namespace clarify::compiler

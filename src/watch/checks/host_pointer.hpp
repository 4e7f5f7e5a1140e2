#pragma once

#include "watch/command.hpp"
#include "watch/host/heap.hpp"

/// Memory lent with CL_MEM_USE_HOST_PTR is the object's until that is destroyed: a device may work on a copy of it. The
/// host touches it only while it is mapped, before a write from the lent pointer, or after a read to it.
/// A block that is freed too early is kept from the allocator, and a command on memory that has gone is refused.
namespace clarify::watch::host_pointer {

void onLent(Storage& storage, const Region& host);
/// The driver has said that the object is gone.
void onDestroyed(Loan& loan);
void forgetAll();
bool isLent(const Region& host);

void vet(Command& command);
void record(const Command& command);
void onFinished();
/// True if the block must be kept. It is freed with the object, unless it is `keptForEver` by another check.
bool onFree(const heap::FreedMemory& freed, bool keptForEver);

} // namespace clarify::watch::host_pointer

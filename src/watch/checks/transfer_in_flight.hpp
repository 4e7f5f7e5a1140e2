#pragma once

#include "watch/command.hpp"
#include "watch/host/heap.hpp"

/// The host must leave alone the memory of a non-blocking transfer or map until it knows that the command has finished.
/// A block that is freed too early is kept from the allocator.
namespace clarify::watch::transfer_in_flight {

/// Whether commands that have been enqueued may yet change these bytes of the host.
bool isBeingWritten(const Region& bytes);

/// Before a wait, in which a transfer to a function that has returned may wreck the stack.
void vetScopes();
/// The call takes these bytes as they are now.
void onReadByCall(Call& call, const Region& bytes);
void vet(Command& command);
void record(const Command& command);
void onFinished();
/// True if a transfer may still use the block.
bool onFree(const heap::FreedMemory& freed);
/// Stops watching memory that has ceased to be the host's.
void forget(const Region& bytes);
void forgetAll();

} // namespace clarify::watch::transfer_in_flight

#pragma once

#include "watch/command.hpp"

/// The host must not use bytes that it has read back but that nothing ever wrote. Transfers are followed exactly. What
/// a kernel that only writes a new buffer has left out is seen by filling the buffer with a pattern first.
/// Not seen: a buffer that a kernel both reads and writes, and any gap after the first four.
namespace clarify::watch::unwritten_read {

/// `storage` has no contents yet.
void onCreated(Storage& storage);

void vet(Command& command);
void record(const Command& command);
void onFinished();

} // namespace clarify::watch::unwritten_read

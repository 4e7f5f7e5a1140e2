#pragma once

#include "watch/command.hpp"

/// The host must not use bytes that it has read back but that nothing ever wrote. Where the driver cannot say which
/// they are, transfers are followed exactly, and what a kernel that only writes a new object has left out is seen by
/// filling that with a pattern first. Not seen: any gap after a read's first four.
namespace clarify::watch::unwritten_read {

/// `storage` has no contents yet.
void onCreated(Storage& storage);

void vet(Command& command);
void record(const Command& command);
void onFinished();

} // namespace clarify::watch::unwritten_read

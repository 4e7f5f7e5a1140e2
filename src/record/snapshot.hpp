#pragma once

#include "record/memory.hpp"

/// Keeps `Memory::contents` of a root equal to what the vendor has. Every change goes through a command, so what was
/// seen after one serves before the next, and only the bytes that a command may touch are read at all.
namespace clarify::record {

void assumeContents(Memory& root, std::span<const std::byte> bytes);

/// A kernel that nobody has judged may have written anywhere.
void forgetContents();

// `queue` must have nothing to wait for. Each returns false if the driver refuses to be read.

/// Before a command: reads only if the root may have changed unseen.
bool updateContents(cl_command_queue queue, Memory& root, Extent extent);
bool readContents(cl_command_queue queue, Memory& root, Extent extent);

} // namespace clarify::record

#pragma once

#include "watch/region.hpp"

namespace clarify::watch {

/// Whether every page from the first byte to the last exists. May take a system call.
bool exists(const Region& bytes);

/// Whether it is in the image of an executable or a library.
bool isStatic(std::uint64_t address);
bool isOnThisStack(std::uint64_t address);
/// Whether `address` was in a frame of this thread that had returned before the current OpenCL call.
bool isOutOfScope(std::uint64_t address);

} // namespace clarify::watch

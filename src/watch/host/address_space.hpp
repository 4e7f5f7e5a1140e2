#pragma once

#include "watch/region.hpp"

namespace clarify::watch {

/// Whether every page from the first byte to the last exists. Takes a system call.
bool isMapped(const Region& bytes);

bool isOnThisStack(std::uint64_t address);
/// Whether `address` is in a frame of this thread that has returned. `live` is a local variable of the current call.
bool isBelowStackPointer(std::uint64_t address, const void* live);

} // namespace clarify::watch

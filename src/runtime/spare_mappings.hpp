#pragma once

#include <cstddef>

/// The last few mappings of released objects, for a program that makes a new buffer for each result: fresh pages cost
/// as much as a simple kernel. Thread-safe and without a lock, so that a fork spoils nothing.
namespace clarify::runtime::spare_mappings {

/// Takes the mapping over, and may unmap it or an older one.
void keep(void* start, std::size_t sizeBytes);
/// One of exactly that size. Otherwise null, and all are unmapped, so that they never add to the peak of memory.
void* take(std::size_t sizeBytes);

} // namespace clarify::runtime::spare_mappings

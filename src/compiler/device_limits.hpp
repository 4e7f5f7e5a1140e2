#pragma once

#include <cstdint>

/// The properties of the device that the compiler and the API must agree on.
namespace clarify::limits {

inline constexpr std::uint64_t maxWorkGroupSize = 1024;
inline constexpr std::uint64_t subGroupSize = 32; ///< Unless the device stands in for another.
inline constexpr std::uint64_t localMemoryBytes = 256 << 10;
inline constexpr std::uint64_t privateMemoryBytes = 16 << 20; ///< For each work-item.
inline constexpr std::uint64_t stackBytes = 3 << 20;          ///< For the values that a kernel spills.
inline constexpr std::uint64_t baseAlignmentBytes = 128;      ///< `long16`, the largest built-in type.

} // namespace clarify::limits

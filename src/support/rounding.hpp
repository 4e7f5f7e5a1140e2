#pragma once

#include <cstdint>

namespace clarify {

constexpr std::uint64_t ceilDivide(std::uint64_t value, std::uint64_t unit) { return (value + unit - 1) / unit; }
constexpr std::uint64_t roundUp(std::uint64_t value, std::uint64_t unit) { return ceilDivide(value, unit) * unit; }

} // namespace clarify

#pragma once

#include <array>
#include <cstdint>

namespace clarify {

constexpr std::uint64_t volume(const std::array<std::uint64_t, 3>& extent) { return extent[0] * extent[1] * extent[2]; }

} // namespace clarify

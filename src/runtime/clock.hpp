#pragma once

#include <chrono>
#include <cstdint>

namespace clarify::runtime {

/// The timer of both the device and the host.
inline std::uint64_t nowNanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

} // namespace clarify::runtime

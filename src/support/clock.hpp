#pragma once

#include <chrono>
#include <cstdint>

namespace clarify {

/// The timer of the device and the host, which all processes of a run share.
inline std::uint64_t nowNanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

} // namespace clarify

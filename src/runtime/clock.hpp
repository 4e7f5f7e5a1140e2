#pragma once

#include <chrono>
#include <cstdint>

namespace clarify::runtime {

/// The timer of both the device and the host.
inline std::uint64_t nowNanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// How long this thread has spent making code for the command that it runs. Profiling leaves it out, since programs
/// tune themselves by their kernels' times, and other drivers compile before the launch.
inline thread_local std::uint64_t compilingNanoseconds = 0;

} // namespace clarify::runtime

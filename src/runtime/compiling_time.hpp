#pragma once

#include <cstdint>

namespace clarify::runtime {

/// How long this thread has spent making code for the command that it runs. Profiling leaves it out, since programs
/// tune themselves by their kernels' times, and other drivers compile before the launch.
inline thread_local std::uint64_t compilingNanoseconds = 0;

} // namespace clarify::runtime

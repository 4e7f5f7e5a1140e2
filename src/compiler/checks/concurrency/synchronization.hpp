#pragma once

#include "compiler/checks/concurrency/clock.hpp"

namespace clarify::compiler {

/// If the kernel can both release and acquire, tells the runtime of each fence and each atomic operation that may take
/// part. Runs before the clock is first used.
///
/// OpenCL C 1.x has no acquire, and no scope for `mem_fence`. A kernel that calls it is taken to mean the device, and
/// each of its atomic reads to acquire.
void logSynchronization(Kernel& kernel, Clock& clock, llvm::ArrayRef<BarrierMark> barriers);

} // namespace clarify::compiler

#pragma once

#include "runtime/launch/launch.hpp"

namespace clarify::api {

/// Divides `local` until it is within the device's limits.
runtime::Size3 fitLocalSize(runtime::Size3 local);

/// Fails unless `kernel` can run over `range`, with advice that lists local sizes which would work.
void requireLocalSize(const compiler::KernelInfo& kernel, const runtime::NdRange& range);

} // namespace clarify::api

#pragma once

#include "runtime/launch/launch.hpp"

namespace clarify::api {

/// Fails unless `kernel` can run over `range`, with advice that lists local sizes which would work.
void requireLocalSize(const compiler::KernelInfo& kernel, const runtime::NdRange& range);

} // namespace clarify::api

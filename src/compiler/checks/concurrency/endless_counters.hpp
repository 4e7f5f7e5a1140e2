#pragma once

#include "compiler/checks/concurrency/clock.hpp"

namespace clarify::compiler {

/// Ends the launch in front of a loop whose integer counter can never take it to its only exit: the bound lies beyond
/// the counter's type, as 256 does for a `uchar`, or the first step leaves the counter as it is, as `s *= 2` does 0.
///
/// Both are decided before the loop, which so stays as it is. For `i < n; ++i` nothing is left of either.
void watchEndlessCounters(Kernel& kernel, Clock& clock);

} // namespace clarify::compiler

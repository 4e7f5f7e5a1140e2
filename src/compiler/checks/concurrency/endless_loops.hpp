#pragma once

#include "compiler/checks/concurrency/clock.hpp"

namespace clarify::compiler {

/// Ends the launch in a loop that waits for nobody but never ends: its condition always holds, as `i >= 0` does for an
/// unsigned `i`, or all that decides its exit comes back to values that it had before, as in a bisection that sets
/// `low = middle`. The values are sampled every few thousand iterations, and compared exactly, by Brent's method. So
/// it does in a search that is out of bounds after a million iterations, and finds nothing but refused loads.
///
/// Leaves new variables for mem2reg. Not seen: a loop whose exit depends on memory that it writes, or on an
/// integer counter, for which see watchEndlessCounters.
void watchEndlessLoops(Kernel& kernel, Clock& clock);

} // namespace clarify::compiler

#pragma once

#include "compiler/checks/concurrency/clock.hpp"

/// Hangs: a work-item must not wait for another, since none is promised to make progress meanwhile.
///
/// A kernel that may wait runs on one thread. A loop is then stuck for good once all that decides its exit repeats
/// from one iteration to the next, and the launch is ended. No clock is involved, so a loop that makes progress is
/// never cut off. A wait for a work-item of the same group is reported even if it is over at once, and the kernel goes
/// on.
///
/// Not seen: an endless loop whose state keeps changing, and a wait for a group that ran earlier.
namespace clarify::compiler {

void watchWaits(Kernel& kernel, Clock& clock);

} // namespace clarify::compiler

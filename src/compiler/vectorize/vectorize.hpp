#pragma once

#include "compiler/kernel.hpp"

namespace clarify::compiler {

/// Replaces the work-item's function by one for a whole gang of the chosen shape, in which no Primitive is left but
/// GangBarrier.
///
/// Blocks are laid out along the dominator tree. Each runs for a mask of work-items and is skipped if that is empty, so
/// a branch that all take alike stays a branch, and a divergent one runs its arms in turn. A divergent loop runs until
/// its last work-item has left. Phis and the masks of joins pass through variables, which mem2reg then removes.
///
/// Relies on reducible flow, simplified loops in LCSSA form, no switches, and rootAddresses.
void vectorize(Kernel& kernel);

/// The same for a gang of one work-item, on any control flow.
void lowerForOneLane(Kernel& kernel);

} // namespace clarify::compiler

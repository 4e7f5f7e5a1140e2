#pragma once

#include "compiler/kernel.hpp"

/// Counts what the source does, whatever the optimiser and the vectoriser make of it. A block's costs are known when
/// it is compiled, so the code only counts how many work-items run each block: one addition for a whole gang.
namespace clarify::compiler {

/// Marks the operations of the user's functions, before those of built-ins are mixed in.
void markOperations(llvm::Module& module);

/// Replaces each block's marks by one tally, which also stands for its accesses. Needs pointers in registers, to tell
/// what they point into.
void tallyBlocks(Kernel& kernel);

/// Merges the tallies that have come to share a block, and makes them count.
void lowerTallies(Kernel& kernel);

} // namespace clarify::compiler

#pragma once

#include "compiler/jit/run_passes.hpp"
#include "compiler/primitives.hpp"

#include <llvm/Analysis/LoopInfo.h>

/// A loop in which each work-item walks along its own row of a matrix, or its own chunk of an array, would gather one
/// element for each lane in each iteration. Unrolled, its accesses form an AccessGroup: each lane moves a whole vector,
/// and shuffles transpose them.
namespace clarify::compiler {

/// Whether `access` moves on to the next scalar in each iteration of a short, straight loop.
bool walksAlongRow(const Access& access, const llvm::Loop* loop);

/// Unrolls the loops of these accesses.
void unrollRowWalks(llvm::ArrayRef<Access> walks, PassRunner& passes);

} // namespace clarify::compiler

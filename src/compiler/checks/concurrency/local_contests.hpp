#pragma once

#include "compiler/checks/concurrency/conflict_sets.hpp"

#include <llvm/Analysis/LoopInfo.h>

namespace clarify::compiler {

class PointerCompanion;

/// Takes out of `sets` each access to local memory that a Rehearsal shows to share no byte with a conflicting access of
/// another work-item. That proves trees, butterflies, halos and wavefronts, however their indices are computed.
void dropUncontested(const Kernel& kernel, llvm::ArrayRef<SharedAccess> accesses, llvm::ArrayRef<BarrierMark> barriers,
                     PointerCompanion& offsets, std::vector<ConflictSet>& sets);

/// Adds to ConcurrencyPlan::wantedValues the parameters that are all that keeps a Rehearsal from knowing `offset`.
void wantValuesFor(Kernel& kernel, llvm::Value* offset, const llvm::LoopInfo& loops);

} // namespace clarify::compiler

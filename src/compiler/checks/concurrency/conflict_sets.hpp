#pragma once

#include "compiler/checks/concurrency/clock.hpp"
#include "compiler/checks/concurrency/shared_accesses.hpp"

namespace clarify::compiler {

/// Indices of accesses, ascending.
using ConflictSet = llvm::SmallVector<unsigned>;

/// Parts the accesses into sets such that only members of one set can race, and leaves out those that cannot race at
/// all: where a pool is only read or only changed atomically, throughout the launch or, for local memory, between two
/// barriers.
std::vector<ConflictSet> findConflictSets(llvm::Function& function, llvm::ArrayRef<SharedAccess> accesses,
                                          llvm::ArrayRef<BarrierMark> barriers);

} // namespace clarify::compiler

#pragma once

#include "compiler/checks/concurrency/shared_accesses.hpp"

namespace clarify::compiler {

class MemoryObjects;

/// Gives the indices of the accesses that need shadow memory, ascending. The others conflict with nothing, are cleared
/// by a Rehearsal, or are covered by a DisjointClaim that this adds to the kernel's plan.
llvm::SmallVector<unsigned> findUnprovedAccesses(Kernel& kernel, MemoryObjects& objects,
                                                 llvm::ArrayRef<SharedAccess> accesses);

} // namespace clarify::compiler

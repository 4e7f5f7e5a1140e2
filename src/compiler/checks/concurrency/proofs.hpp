#pragma once

#include "compiler/checks/concurrency/shared_accesses.hpp"

namespace clarify::compiler {

class MemoryObjects;

/// Gives the indices of the accesses that need shadow memory, ascending. The others either conflict with nothing, or
/// are covered by a DisjointClaim that this adds to the kernel's plan.
///
/// Short loops around barriers are unrolled in a copy of the kernel first, so that each step of a tree reduction is
/// proved with its own stride.
llvm::SmallVector<unsigned> findUnprovedAccesses(Kernel& kernel, MemoryObjects& objects,
                                                 llvm::ArrayRef<SharedAccess> accesses);

} // namespace clarify::compiler

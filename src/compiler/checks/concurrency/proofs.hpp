#pragma once

#include "compiler/checks/concurrency/shared_accesses.hpp"

#include <llvm/ADT/BitVector.h>

namespace clarify::compiler {

class MemoryObjects;

struct Unproved {
  llvm::SmallVector<unsigned> indices; ///< Ascending.
  llvm::BitVector hasManyWriters;      ///< By index: several work-items may write a place that the access reaches.
};

/// Gives the accesses that need shadow memory. The others conflict with nothing, are cleared by a Rehearsal, or are
/// covered by a DisjointClaim that this adds to the kernel's plan.
Unproved findUnprovedAccesses(Kernel& kernel, MemoryObjects& objects, llvm::ArrayRef<SharedAccess> accesses);

} // namespace clarify::compiler

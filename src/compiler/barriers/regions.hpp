#pragma once

#include "compiler/kernel.hpp"

#include <llvm/ADT/SetVector.h>

namespace clarify::compiler {

/// A gang's function cut at its barriers. A region is all that can run from the start or from one barrier up to the
/// next barriers, so regions overlap, and a barrier in a loop or under a condition needs no special case.
struct Regions {
  /// A value that lives across a barrier. Its uses now read `variable`.
  struct Carried {
    llvm::AllocaInst* variable;
    llvm::BasicBlock* definedIn;
    /// Where it is kept in the gang's context, unless it is the same for the whole group.
    std::optional<std::uint64_t> offsetBytes;
  };

  struct Region {
    llvm::BasicBlock* entry;
    llvm::CallInst* barrier; ///< That it follows. Null for the first region.
    llvm::SmallSetVector<llvm::BasicBlock*, 16> blocks;
    llvm::SmallVector<unsigned> carriedIn;
  };

  std::vector<Region> regions;
  std::vector<Carried> carried;
  std::uint64_t contextBytes = 0;
  /// All work-items provably stop at the same barrier each time, so nothing need be compared when they run.
  bool inStep = true;
};

/// Splits blocks after each GangBarrier, and finds what lives across. Values that are cheap to compute from the
/// function's arguments are computed again instead. With `prove`, relies on the form that LaneShapes does.
Regions findRegions(Kernel& kernel, bool prove);

/// The GangBarrier that ends `block` once it is split, if any.
llvm::CallInst* barrierEnding(llvm::BasicBlock& block);

} // namespace clarify::compiler

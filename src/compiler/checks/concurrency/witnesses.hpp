#pragma once

#include "compiler/checks/concurrency/shared_accesses.hpp"

#include <llvm/Analysis/PostDominators.h>

namespace clarify::compiler {

/// Where all work-items along a dimension read the same place, the first two can stand for the rest: whoever writes it
/// is another than one of them. That holds unless sub-group barriers or releases order single work-items.
class Witnesses {
public:
  explicit Witnesses(const Kernel& kernel) : kernel_(kernel), postDominators_(*kernel.function) {}

  /// The dimensions along which each work-item that makes the `read` has the first two make it too, at that address.
  llvm::SmallVector<unsigned, 3> dimensionsOf(const SharedAccess& read) const;

private:
  bool isReachedByFirst(llvm::BasicBlock* block, unsigned dimension) const;

  const Kernel& kernel_;
  llvm::PostDominatorTree postDominators_;
};

/// Has only the first two work-items along each of `dimensions` run `instruction`, which has no result.
void leaveToWitnesses(const Kernel& kernel, llvm::Instruction* instruction, llvm::ArrayRef<unsigned> dimensions);

} // namespace clarify::compiler

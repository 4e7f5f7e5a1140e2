#pragma once

#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/checks/memory_uses.hpp"
#include "compiler/kernel.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace clarify::compiler {

/// Proves that a private or local array is written whole before it is read, as in `tile[y][x] = ...; barrier(...)` or
/// `for (i = 0; i < 8; i++) sums[i] = 0`. It works the stores' addresses out for every local id and loop iteration.
class Coverage {
public:
  explicit Coverage(Kernel& kernel);

  /// Places from which on `stores` have covered all of an object. A whole group writes one that `isShared`.
  llvm::SmallVector<llvm::Instruction*> findCompletions(llvm::ArrayRef<const MemoryUse*> stores,
                                                        std::uint64_t sizeBytes, bool isShared);
  bool follows(const llvm::Instruction& instruction, llvm::ArrayRef<llvm::Instruction*> completions) const;

private:
  struct Candidate;
  std::optional<Candidate> describe(const MemoryUse& store);

  const Kernel& kernel_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  PointerCompanion offsets_;
  llvm::SmallVector<llvm::CallInst*> barriers_;
};

} // namespace clarify::compiler

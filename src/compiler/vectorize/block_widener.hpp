#pragma once

#include "compiler/vectorize/access_groups.hpp"
#include "compiler/vectorize/gang_builder.hpp"

namespace clarify::compiler {

/// Builds the gang's counterpart of a block's straight-line code.
///
/// Nearly always every lane is active, every Test passes, and every likely stride holds. So a *span*, a run of accesses
/// and Tests for which all that can be decided at its start, is built twice: once behind a single branch as plain
/// vector code, and once in general. Masks would cost more than they seem to: a masked access does not train the
/// prefetcher, and a branch for each would make LLVM keep every loaded value in memory.
class BlockWidener {
public:
  /// Plans all blocks, which reorders their instructions.
  BlockWidener(GangBuilder& gang, const FlowGraph& graph);

  /// All but the phis and the terminator.
  void widen(llvm::BasicBlock& block, const Mask& mask);

private:
  using Instructions = llvm::SmallVector<llvm::Instruction*>;

  void planSpans(llvm::BasicBlock& block);
  /// What must be known to take the instruction's fast path. Nothing if it has none.
  std::optional<Values> conditionsOf(llvm::Instruction& instruction) const;
  llvm::SmallVector<Access> accessesAt(llvm::Instruction& instruction) const;
  llvm::Value* isFast(const Instructions& span, const Mask& mask);
  Instructions resultsOf(const Instructions& span) const;
  void widenSpan(const Instructions& span, const Mask& mask);
  void widenInstruction(llvm::Instruction& instruction, const Mask& mask);

  GangBuilder& gang_;
  std::deque<AccessGroup> groups_;
  llvm::DenseMap<const llvm::Instruction*, const AccessGroup*> groupOf_;
  llvm::DenseMap<const llvm::Instruction*, llvm::Instruction*> spanEnds_; ///< By first instruction, the last.
};

} // namespace clarify::compiler

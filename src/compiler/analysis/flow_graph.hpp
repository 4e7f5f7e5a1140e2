#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include <deque>

namespace clarify::compiler {

/// A function's control flow as a tree of acyclic graphs: one for the function and one for the body of each loop, in
/// which an inner loop is a single node. Relies on reducible flow and on loops in LLVM's simplified form.
class FlowGraph {
public:
  struct Level;

  struct Node {
    llvm::BasicBlock* block = nullptr; ///< The header, if this is a loop.
    Level* body = nullptr;             ///< Set if this is a loop.
    Level* level = nullptr;
    unsigned order = 0; ///< Topological, within its level.
    /// Distinct. Those that are no node of this level leave its loop or repeat it.
    llvm::SmallVector<llvm::BasicBlock*, 2> targets;
    llvm::SmallVector<Node*, 2> predecessors;
    Node* dominator = nullptr;
    Node* postDominator = nullptr;         ///< Null if some path first returns, leaves the loop or repeats it.
    llvm::SmallVector<Node*, 2> dominated; ///< Immediately, in topological order.
  };

  struct Level {
    llvm::Loop* loop = nullptr;
    Node* owner = nullptr;
    std::deque<Node> nodes;
  };

  explicit FlowGraph(llvm::Function& function);

  const Level& top() const { return levels_.front(); }
  llvm::ArrayRef<llvm::BasicBlock*> blocks() const { return blocks_; } ///< In reverse post-order.
  const llvm::LoopInfo& loops() const { return loops_; }

  /// The node that is the block itself.
  Node& nodeOf(const llvm::BasicBlock* block) const { return *nodes_.lookup(block); }
  /// The node of `level` that an edge to `target` leads to, or null.
  Node* nodeIn(const Level& level, const llvm::BasicBlock* target) const;

private:
  void link(Level& level) const;

  llvm::LoopInfo loops_;
  std::vector<llvm::BasicBlock*> blocks_;
  std::deque<Level> levels_;
  llvm::DenseMap<const llvm::BasicBlock*, Node*> nodes_;
};

bool isReducible(llvm::Function& function);

} // namespace clarify::compiler

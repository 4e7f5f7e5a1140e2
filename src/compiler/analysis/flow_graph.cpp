#include "compiler/analysis/flow_graph.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace clarify::compiler {

FlowGraph::FlowGraph(Function& function) : loops_(DominatorTree(function)) {
  append_range(blocks_, ReversePostOrderTraversal<Function*>(&function));
  DenseMap<const Loop*, Level*> levelOf{{nullptr, &levels_.emplace_back()}};
  const auto addNode = [](Level& level, BasicBlock* block) -> Node& {
    return level.nodes.emplace_back(
        Node{.block = block, .level = &level, .order = static_cast<unsigned>(level.nodes.size())});
  };

  for (BasicBlock* block : blocks_) {
    Loop* loop = loops_.getLoopFor(block);
    if (loop && loop->getHeader() == block) {
      Node& owner = addNode(*levelOf[loop->getParentLoop()], block);
      levelOf[loop] = owner.body = &levels_.emplace_back(Level{.loop = loop, .owner = &owner});
      loop->getUniqueExitBlocks(owner.targets);
    }
    Node& node = addNode(*levelOf[loop], block);
    nodes_[block] = &node;
    for (BasicBlock* target : successors(block))
      if (!is_contained(node.targets, target))
        node.targets.push_back(target);
  }
  for (Level& level : levels_)
    link(level);
}

FlowGraph::Node* FlowGraph::nodeIn(const Level& level, const BasicBlock* target) const {
  Node* node = &nodeOf(target);
  if (node->order == 0)
    node = node->level->owner;
  return node && node->level == &level ? node : nullptr;
}

// Dominators and post-dominators by the intersection of Cooper, Harvey and Kennedy, in one pass each as there is no
// cycle.
void FlowGraph::link(Level& level) const {
  for (Node& node : level.nodes) {
    for (Node* other : node.predecessors) {
      Node* common = node.dominator ? node.dominator : other;
      while (common != other) {
        Node*& later = common->order > other->order ? common : other;
        later = later->dominator;
      }
      node.dominator = common;
    }
    if (node.dominator)
      node.dominator->dominated.push_back(&node);
    for (BasicBlock* target : node.targets)
      if (Node* next = nodeIn(level, target))
        next->predecessors.push_back(&node);
  }

  for (Node& node : reverse(level.nodes)) {
    Node* common = node.targets.empty() ? nullptr : nodeIn(level, node.targets.front());
    for (BasicBlock* target : node.targets) {
      Node* other = nodeIn(level, target);
      while (common && other && common != other) {
        Node*& earlier = common->order < other->order ? common : other;
        earlier = earlier->postDominator;
      }
      common = other ? common : nullptr;
    }
    node.postDominator = common;
  }
}

bool isReducible(Function& function) {
  ReversePostOrderTraversal<const Function*> order(&function);
  return !containsIrreducibleCFG<const BasicBlock*>(order, LoopInfo(DominatorTree(function)));
}

} // namespace clarify::compiler

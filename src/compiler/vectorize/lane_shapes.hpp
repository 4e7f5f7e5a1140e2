#pragma once

#include "compiler/analysis/flow_graph.hpp"
#include "compiler/specialization.hpp"
#include "compiler/vectorize/shape.hpp"

#include <functional>
#include <optional>

namespace clarify::compiler {

/// Which work-items of a gang may disagree at a branch, or arrive at a block by different edges.
struct Divergence {
  bool lanes = false;
  bool rows = false;

  explicit operator bool() const { return lanes || rows; }
};

/// The Shape of every value, and the divergence of every branch and loop. Relies on LCSSA form and on no switches.
class LaneShapes {
public:
  /// Gives the shape of a value that does not follow from its operands.
  using Sources = std::function<std::optional<Shape>(const llvm::Value&, const LaneShapes&)>;

  LaneShapes(const FlowGraph& graph, unsigned lanes, Sources sources);
  /// Of a kernel's work-items in gangs of this shape.
  LaneShapes(const FlowGraph& graph, const GangShape& gang);

  Shape of(const llvm::Value* value) const;

  /// Of a block's branch; of a loop, whether work-items leave it at different times or places.
  Divergence divergence(const FlowGraph::Node& node) const { return divergence_.lookup(&node); }
  Divergence join(const llvm::BasicBlock* block) const { return joins_.lookup(block); }

  /// Whether the node runs, if at all, for the same work-items as its dominator.
  bool followsDominator(const FlowGraph::Node& node) const { return maskOwners_.lookup(&node) != &node; }
  /// Whether the block runs, if at all, for every work-item that entered the function.
  bool isConvergent(const llvm::BasicBlock* block) const;

private:
  Shape ofPhi(const llvm::PHINode& phi) const;
  bool update(const llvm::Instruction& instruction);
  bool diverge(const FlowGraph::Node& node, Divergence divergence);
  void findMaskOwners(const FlowGraph::Level& level);

  const FlowGraph& graph_;
  unsigned lanes_;
  Sources sources_;
  llvm::DenseMap<const llvm::Value*, Shape> shapes_;
  llvm::DenseMap<const FlowGraph::Node*, Divergence> divergence_;
  llvm::DenseMap<const llvm::BasicBlock*, Divergence> joins_;
  llvm::DenseMap<const FlowGraph::Node*, const FlowGraph::Node*> maskOwners_;
};

/// Whether each work-item must do this for itself, even with the same operands as the others.
bool runsPerLane(const llvm::Instruction& instruction);

} // namespace clarify::compiler

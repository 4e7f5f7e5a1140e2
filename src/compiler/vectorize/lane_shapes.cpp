#include "compiler/vectorize/lane_shapes.hpp"

#include "compiler/primitives.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>

using namespace llvm;

namespace clarify::compiler {
namespace {

bool widen(Divergence& divergence, Divergence more) {
  const bool grows = (more.lanes && !divergence.lanes) || (more.rows && !divergence.rows);
  divergence = {divergence.lanes || more.lanes, divergence.rows || more.rows};
  return grows;
}

std::optional<Shape> gangSource(const Value& value, const LaneShapes& shapes, const GangShape& gang) {
  const auto* instruction = dyn_cast<Instruction>(&value);
  const Shape anything{.kind = Shape::Kind::Varying, .perRow = gang.rows > 1};
  if (instruction && runsPerLane(*instruction))
    return anything;
  // Only the cost model meets private variables. Their address is the same in all lanes, but not their value.
  if (const auto* load = dyn_cast<LoadInst>(&value))
    if (isa<AllocaInst>(getUnderlyingObject(splitGuard(load->getOperand(0)).address)))
      return anything;

  switch (primitiveOf(&value)) {
  case Primitive::Item: {
    const unsigned dimension = constantOperand(cast<CallInst>(value), 0);
    Shape shape = dimension == gang.laneDimension ? Shape::strided(1, Log2_32(gang.lanes)) : Shape::uniform();
    shape.perRow = dimension == gang.rowDimension && gang.rows > 1;
    return shape;
  }
  case Primitive::Lane: return Shape::strided(1, 64);
  case Primitive::Row: return Shape{.kind = Shape::Kind::Strided, .perRow = gang.rows > 1};
  case Primitive::Ballot: return Shape::uniform();
  case Primitive::Shuffle: return shapes.of(instruction->getOperand(1)).isUniform() ? Shape::uniform() : anything;
  default: return std::nullopt;
  }
}

} // namespace

bool runsPerLane(const Instruction& instruction) {
  if (isa<CallInst>(instruction))
    return primitiveOf(&instruction) == Primitive::None && !isa<IntrinsicInst>(instruction) &&
           !cast<CallInst>(instruction).doesNotAccessMemory();
  return instruction.isAtomic() && !isa<FenceInst>(instruction);
}

LaneShapes::LaneShapes(const FlowGraph& graph, const GangShape& gang)
    : LaneShapes(graph, gang.lanes,
                 [gang](const Value& value, const LaneShapes& shapes) { return gangSource(value, shapes, gang); }) {}

// Optimistic: a loop's phis start from their first values, and shapes only ever get worse until nothing changes.
LaneShapes::LaneShapes(const FlowGraph& graph, unsigned lanes, Sources sources)
    : graph_(graph), lanes_(lanes), sources_(std::move(sources)) {
  for (const Argument& argument : graph.blocks().front()->getParent()->args())
    shapes_[&argument] = sources_(argument, *this).value_or(Shape::uniform());

  for (bool changed = true; changed;) {
    changed = false;
    for (const BasicBlock* block : graph.blocks()) {
      for (const Instruction& instruction : *block)
        changed |= update(instruction);
      const FlowGraph::Node& node = graph.nodeOf(block);
      if (node.targets.size() > 1) {
        const Shape condition = of(block->getTerminator()->getOperand(0));
        changed |= diverge(node, {.lanes = !condition.isRowUniform(), .rows = condition.perRow});
      }
    }
  }
  findMaskOwners(graph.top());
}

Shape LaneShapes::of(const Value* value) const {
  if (isa<Instruction, Argument>(value))
    return shapes_.lookup(value);
  const auto* integer = dyn_cast<ConstantInt>(value);
  return Shape::uniform(!integer ? 0 : integer->isZero() ? 64 : integer->getValue().countr_zero());
}

Shape LaneShapes::ofPhi(const PHINode& phi) const {
  const Divergence arrival = join(phi.getParent());
  Shape shape;
  bool perRow = arrival.rows;
  for (const Value* incoming : phi.incoming_values()) {
    const Shape next = of(incoming);
    if (isa<UndefValue>(incoming) || next.kind == Shape::Kind::Unknown)
      continue;
    perRow |= next.perRow;
    shape = arrival.lanes && shape.kind != Shape::Kind::Unknown ? blend(shape, next) : meet(shape, next);
  }
  if (shape.kind == Shape::Kind::Unknown)
    shape = Shape::uniform();
  if (arrival.lanes)
    shape = blend({}, shape);
  shape.perRow = perRow;
  return shape;
}

bool LaneShapes::update(const Instruction& instruction) {
  if (instruction.getType()->isVoidTy())
    return false;
  std::optional<Shape> shape = sources_(instruction, *this);
  if (!shape) {
    const auto* phi = dyn_cast<PHINode>(&instruction);
    shape = phi ? ofPhi(*phi) : inferShape(instruction, lanes_, [&](const Value* operand) { return of(operand); });
  }
  Shape& known = shapes_[&instruction];
  const Shape worse = meet(known, *shape);
  return std::exchange(known, worse) != worse;
}

// Each target of the node starts a label, which flows forward. Where two labels meet, work-items that parted at the
// node arrive by different edges. If some leave the loop while others are still in it, the loop diverges.
bool LaneShapes::diverge(const FlowGraph::Node& node, Divergence divergence) {
  if (!divergence || !widen(divergence_[&node], divergence))
    return false;
  if (node.body)
    for (const BasicBlock* exit : node.targets)
      widen(joins_[exit], divergence);
  if (node.targets.size() < 2)
    return true;

  const FlowGraph::Level& level = *node.level;
  std::map<unsigned, const BasicBlock*> labels; // By the order of the nodes that they have reached.
  bool leavesLoop = false;
  const auto reach = [&](const BasicBlock* target, const BasicBlock* label) {
    const FlowGraph::Node* next = graph_.nodeIn(level, target);
    if (!next) {
      leavesLoop |= !level.loop->contains(target);
      return;
    }
    if (const auto entry = labels.try_emplace(next->order, label).first; entry->second != label) {
      widen(joins_[target], divergence);
      entry->second = target;
    }
  };

  for (const BasicBlock* target : node.targets)
    reach(target, target);
  while (labels.size() > 1) {
    const auto [order, label] = *labels.begin();
    labels.erase(labels.begin());
    for (const BasicBlock* target : level.nodes[order].targets)
      reach(target, label);
  }
  if (leavesLoop)
    diverge(*level.owner, divergence);
  return true;
}

void LaneShapes::findMaskOwners(const FlowGraph::Level& level) {
  for (const FlowGraph::Node& node : level.nodes) {
    const FlowGraph::Node* inherited = maskOwners_.lookup(node.dominator);
    const auto passesItOn = [&](const FlowGraph::Node* predecessor) {
      return maskOwners_.lookup(predecessor) == inherited && !divergence(*predecessor);
    };
    const bool follows =
        node.dominator && (node.dominator->postDominator == &node || all_of(node.predecessors, passesItOn));
    maskOwners_[&node] = follows ? inherited : &node;
    if (node.body)
      findMaskOwners(*node.body);
  }
}

bool LaneShapes::isConvergent(const BasicBlock* block) const {
  for (const FlowGraph::Node* node = &graph_.nodeOf(block); node; node = node->level->owner)
    if (maskOwners_.lookup(node)->order != 0 || (node->body && divergence(*node)))
      return false;
  return true;
}

} // namespace clarify::compiler

#include "compiler/vectorize/vectorize.hpp"

#include "compiler/vectorize/block_widener.hpp"
#include "compiler/vectorize/streams.hpp"
#include "compiler/vectorize/widen.hpp"

using namespace llvm;

namespace clarify::compiler {
namespace {

using Node = FlowGraph::Node;

/// The largest loop that gets a second copy for a full mask.
constexpr unsigned mostVersionedInstructions = 400;

/// Collects the work-items that have reached a node by any edge so far.
struct Arrival {
  AllocaInst* reached = nullptr; ///< If they are all of the dominator's or none.
  Values mask;                   ///< Otherwise, a variable for each row.
  BasicBlock* repeat = nullptr;  ///< Instead of either, for the header of a loop that all repeat together.
};

class Linearizer {
public:
  Linearizer(GangBuilder& gang, const FlowGraph& graph)
      : gang_(gang), graph_(graph), shapes_(gang.shapes), blocks_(gang, graph) {}

  /// Builds the node and all that it dominates.
  void buildRegion(const Node* node, const Mask& mask) {
    while (node) {
      for (const Node* child : node->dominated)
        expect(*child);
      if (node->body)
        buildLoop(*node, mask);
      else
        buildBlock(*node, mask);

      const Node* next = nullptr;
      for (const Node* child : node->dominated) {
        if (isArm(*child))
          continue;
        if (child == node->postDominator && child == node->dominated.back())
          next = child;
        else
          buildIfReached(*child, mask);
      }
      node = next;
    }
  }

private:
  /// A block that only one conditional branch leads to is built with that branch, and needs no Arrival.
  static bool isArm(const Node& node) {
    const Node& parent = *node.dominator;
    return node.predecessors.size() == 1 && !parent.body && parent.targets.size() == 2;
  }

  Arrival createArrival(bool needsMask) {
    Arrival arrival;
    const auto cleared = [&](Type* type) {
      AllocaInst* variable = createVariable(gang_, type);
      gang_.CreateStore(Constant::getNullValue(type), variable);
      return variable;
    };
    if (!needsMask)
      arrival.reached = cleared(gang_.getInt1Ty());
    for (unsigned row = 0; needsMask && row < gang_.rows; ++row)
      arrival.mask.push_back(cleared(gang_.acrossLanes(gang_.getInt1Ty())));
    return arrival;
  }

  void expect(const Node& node) {
    const bool certain = &node == node.dominator->postDominator;
    arrivals_[node.block] = certain || isArm(node) ? Arrival() : createArrival(!shapes_.followsDominator(node));
    for (PHINode& phi : node.block->phis()) {
      const Shape shape = shapes_.of(&phi);
      // Poison ends the life of the last iteration's value, and lets the first blend fold away.
      const auto fresh = [&](Type* type) {
        AllocaInst* variable = createVariable(gang_, type);
        gang_.CreateStore(PoisonValue::get(type), variable);
        return variable;
      };
      Wide variables;
      for (unsigned row = 0; row < gang_.rowsOf(&phi); ++row) {
        if (shape.hasBase())
          variables.bases.push_back(fresh(phi.getType()));
        if (shape.kind != Shape::Kind::Strided)
          for (Type* type : componentsOf(phi.getType()))
            variables.vectors.push_back(fresh(gang_.acrossLanes(type)));
      }
      phis_[&phi] = std::move(variables);
    }
  }

  Value* read(Value* variable) { return gang_.CreateLoad(cast<AllocaInst>(variable)->getAllocatedType(), variable); }
  Values read(const Values& variables) {
    Values values;
    for (Value* variable : variables)
      values.push_back(read(variable));
    return values;
  }

  void buildIfReached(const Node& node, const Mask& dominatorMask) {
    const Arrival arrival = arrivals_.lookup(node.block);
    const Mask mask = arrival.mask.empty() ? dominatorMask : Mask{read(arrival.mask)};
    Value* reached = arrival.reached ? read(arrival.reached) : arrival.mask.empty() ? gang_.getTrue() : gang_.any(mask);
    gang_.when(reached, [&] { buildRegion(&node, mask); });
  }

  /// Sends the work-items of `taking` along an edge. Phis get a value for all of the block's `mask`: those that do not
  /// take this edge get another when they take theirs.
  void takeEdge(BasicBlock* from, BasicBlock* to, const Mask& mask, const Mask& taking) {
    const Arrival arrival = arrivals_.lookup(to);
    if (arrival.reached)
      gang_.CreateStore(gang_.getTrue(), arrival.reached);
    for (auto [variable, row] : zip_first(arrival.mask, taking.rows))
      gang_.CreateStore(gang_.CreateOr(read(variable), gang_.splat(row)), variable);

    const bool blends = shapes_.join(to) && !mask.isFull();
    for (PHINode& phi : to->phis()) {
      Value* incoming = phi.getIncomingValueForBlock(from);
      if (isa<UndefValue>(incoming))
        continue;
      const Wide& variables = phis_.find(&phi)->second;
      const Mask active = blends ? gang_.merged(mask, gang_.rowsOf(&phi)) : mask;
      for (const auto& [row, variable] : enumerate(variables.bases)) {
        Value* value = gang_.base(incoming, row);
        gang_.CreateStore(blends ? gang_.CreateSelect(gang_.anyInRow(active.rows[row]), value, read(variable)) : value,
                          variable);
      }
      const unsigned components = variables.vectors.size() / gang_.rowsOf(&phi);
      for (const auto& [index, variable] : enumerate(variables.vectors)) {
        Value* value = gang_.vector(incoming, index / components, index % components);
        gang_.CreateStore(blends ? gang_.CreateSelect(active.rows[index / components], value, read(variable)) : value,
                          variable);
      }
    }
    if (arrival.repeat) {
      gang_.CreateBr(arrival.repeat);
      gang_.SetInsertPoint(gang_.createBlock());
    }
  }

  void buildBlock(const Node& node, const Mask& mask) {
    for (PHINode& phi : node.block->phis()) {
      const Wide& variables = phis_.find(&phi)->second;
      gang_.define(&phi, {read(variables.bases), read(variables.vectors)});
    }
    blocks_.widen(*node.block, mask);
    if (node.targets.size() == 1)
      takeEdge(node.block, node.targets.front(), mask, mask);
    else if (node.targets.size() == 2)
      buildBranch(node, *cast<BranchInst>(node.block->getTerminator()), mask);
  }

  void buildBranch(const Node& node, BranchInst& branch, const Mask& mask) {
    const auto armAt = [&](unsigned side) {
      const Node* target = graph_.nodeIn(*node.level, branch.getSuccessor(side));
      return target && isArm(*target) ? target : nullptr;
    };
    const auto go = [&](unsigned side, const Mask& taking) {
      takeEdge(node.block, branch.getSuccessor(side), mask, taking);
      if (const Node* arm = armAt(side))
        buildRegion(arm, taking);
      return Values();
    };

    if (!shapes_.divergence(node)) {
      gang_.choose(
          gang_.base(branch.getCondition(), 0), GangBuilder::Odds::Even, [&] { return go(0, mask); },
          [&] { return go(1, mask); });
      return;
    }
    const std::array<Mask, 2> masks{gang_.where(mask, branch.getCondition()),
                                    gang_.where(mask, branch.getCondition(), false)};
    for (const unsigned side : {0, 1})
      if (!armAt(side))
        go(side, masks[side]);
    for (const unsigned side : {0, 1})
      if (armAt(side))
        gang_.when(gang_.any(masks[side]), [&] { go(side, masks[side]); });
  }

  bool gainsFromFullMask(const Node& node) const {
    unsigned size = 0;
    bool gains = false;
    for (BasicBlock* block : node.body->loop->blocks())
      for (Instruction& instruction : *block) {
        // The gangs of a group must stop at the same copy of a barrier.
        if (primitiveOf(&instruction) == Primitive::Barrier)
          return false;
        size += gang_.rowsOf(&instruction);
        if (const Access access = accessOf(instruction))
          gains |= !shapes_.of(*access.pointer).isUniform();
      }
    return gains && size <= mostVersionedInstructions && !shapes_.divergence(node);
  }

  void buildLoop(const Node& node, const Mask& mask) {
    if (mask.isFull() || inMaskedCopy_ || gang_.kernel.code.isDraft || !gainsFromFullMask(node))
      return buildIterations(node, mask);
    const auto copy = [&](bool masked) {
      inMaskedCopy_ = masked;
      buildIterations(node, masked ? mask : gang_.fullMask());
      inMaskedCopy_ = false;
      return Values();
    };
    gang_.choose(gang_.all(mask), GangBuilder::Odds::Likely, [&] { return copy(false); }, [&] { return copy(true); });
  }

  void buildIterations(const Node& node, const Mask& entering) {
    const bool diverges = static_cast<bool>(shapes_.divergence(node));
    Values live;
    for (unsigned row = 0; diverges && row < gang_.rows; ++row) {
      live.push_back(createVariable(gang_, gang_.acrossLanes(gang_.getInt1Ty())));
      gang_.CreateStore(gang_.splat(entering.rows[row]), live.back());
    }
    BasicBlock* header = gang_.createBlock();
    gang_.CreateBr(header);
    gang_.SetInsertPoint(header);

    const Arrival repeating = arrivals_[node.block] = diverges ? createArrival(true) : Arrival{.repeat = header};
    buildRegion(&node.body->nodes.front(), diverges ? Mask{read(live)} : entering);
    if (!diverges)
      return;

    const Mask next{read(repeating.mask)};
    for (auto [variable, row] : zip_equal(live, next.rows))
      gang_.CreateStore(row, variable);
    BasicBlock* after = gang_.createBlock();
    gang_.CreateCondBr(gang_.any(next), header, after);
    gang_.SetInsertPoint(after);
  }

  GangBuilder& gang_;
  const FlowGraph& graph_;
  const LaneShapes& shapes_;
  BlockWidener blocks_;
  DenseMap<const BasicBlock*, Arrival> arrivals_;
  DenseMap<const PHINode*, Wide> phis_; ///< The variables that they pass through.
  bool inMaskedCopy_ = false;
};

Mask existingWorkItems(GangBuilder& gang) {
  const Tiling& tiling = gang.kernel.code.tiling;
  const Size3 extent = tiling.gang.extent();
  Type* id = gang.kernel.idType(gang.getContext());
  Mask mask = gang.fullMask();
  for (unsigned d = 0; d < 3; ++d) {
    const bool endsWithRange = tiling.kind == Tiling::Kind::Gangs;
    if (extent[d] == 1 || (!endsWithRange && tiling.items[d] % extent[d] == 0))
      continue;
    Value* end = endsWithRange ? loadField(gang, gang.input(Input::Frame), offsetof(LaunchFrame, globalSize) + d * 8,
                                           gang.getInt64Ty())
                               : gang.getInt64(tiling.items[d]);
    end = gang.CreateTrunc(end, id);
    for (unsigned row = 0; row < gang.rows; ++row) {
      Value* first = firstItem(gang, d, row);
      mask.rows[row] = gang.both(mask.rows[row], d == tiling.gang.laneDimension
                                                     ? gang.CreateICmpSLT(gang.stridedFrom(first, 1), gang.splat(end))
                                                     : gang.CreateICmpSLT(first, end));
    }
  }
  return mask;
}

} // namespace

void vectorize(Kernel& kernel) {
  Function& workItem = *kernel.function;
  Function* result =
      Function::Create(workItem.getFunctionType(), Function::ExternalLinkage, "gang", workItem.getParent());
  result->setAttributes(workItem.getAttributes());
  {
    const FlowGraph graph(workItem);
    const LaneShapes shapes(graph, kernel.code.tiling.gang);
    GangBuilder gang(kernel, shapes, *result);
    gang.entryMask = existingWorkItems(gang);
    if (!kernel.code.isDraft)
      gang.streamLeaders = findStreamLeaders(kernel, graph, shapes);
    Linearizer(gang, graph).buildRegion(&graph.top().nodes.front(), gang.entryMask);
    gang.CreateRetVoid();
  }
  workItem.eraseFromParent();
  kernel.function = result;
}

} // namespace clarify::compiler

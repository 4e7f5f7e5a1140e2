#include "compiler/vectorize/gang_choice.hpp"

#include "compiler/jit/target.hpp"
#include "compiler/primitives.hpp"
#include "compiler/vectorize/lookup.hpp"
#include "compiler/vectorize/row_walks.hpp"
#include "compiler/vectorize/transfer.hpp"

#include <llvm/ADT/SetVector.h>

#include <cmath>

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr double iterationsPerLoop = 8;
/// How much longer a divergent loop runs than its average work-item would.
constexpr double divergenceWaste = 1.5;
/// The same, where each reads its own length from memory: lists, sparse rows and trees are far from even.
constexpr double raggedWaste = 4;
constexpr double costPerSeparateLoad = 2;
constexpr double costPerSeparateStore = 3;
constexpr double costPerWalkingLane = 0.5;
/// What a single work-item loses, on average, at a branch that its neighbours take differently.
constexpr double mispredictionCost = 5;
/// Between these ratios of a lane's cost to a single work-item's, the model is often wrong about which is faster.
constexpr double leastDoubtfulRatio = 0.33;
constexpr double mostDoubtfulRatio = 2;
constexpr unsigned mostRows = 4;
/// Of all rows together. Beyond this, compiling takes long and the instruction cache overflows.
constexpr double mostVectorInstructions = 1600;

/// In units of a simple instruction, weighted by how often it runs.
struct Estimate {
  double scalar = 0;      ///< One work-item on its own.
  double vector = 0;      ///< One row.
  double separate = 0;    ///< The part of that which is done a lane at a time.
  double sharedLoads = 0; ///< Vector loads in loops that all rows could share.
  double doubled = 0;     ///< The part of it which is on 64-bit elements.
  double size = 0;        ///< The instructions of one row, unweighted.
  double pressure = 0;    ///< The most vector registers that a row keeps around an innermost loop.
  bool diverges = false;  ///< In a loop.
  const Instruction* costliest = nullptr;
  double highestCost = 0;
  SmallVector<Access> rowWalks;
};

class Estimator {
public:
  Estimator(const Kernel& kernel, const FlowGraph& graph, const GangShape& gang)
      : kernel_(kernel), graph_(graph), shapes_(graph, gang), lanes_(gang.lanes) {}

  Estimate run() {
    addLevel(graph_.top(), 1, 1);
    return total_;
  }

private:
  double vectorsFor(double bits) const { return std::ceil(bits / (kernel_.target.lanes() * 32)); }
  double registersOf(Type* type) const {
    double count = 0;
    for (Type* component : componentsOf(type))
      count += vectorsFor(kernel_.function->getDataLayout().getTypeSizeInBits(component) * lanes_);
    return count;
  }

  double wasteOf(const FlowGraph::Node& loop) const {
    if (!shapes_.divergence(loop).lanes)
      return 1;
    SmallVector<BasicBlock*> exiting;
    loop.body->loop->getExitingBlocks(exiting);
    SmallSetVector<Instruction*, 16> causes;
    for (BasicBlock* block : exiting)
      causes.insert(block->getTerminator());
    double waste = divergenceWaste;
    for (std::size_t i = 0; i < causes.size(); ++i) {
      if (isa<LoadInst>(causes[i]) && causes[i]->getType()->isIntegerTy()) {
        // What the loop itself reads changes as it goes, so the lengths tend to even out.
        if (!loop.body->loop->isLoopInvariant(splitGuard(causes[i]->getOperand(0)).address))
          return divergenceWaste;
        waste = raggedWaste;
      }
      for (Value* operand : causes[i]->operands())
        if (isa<Instruction>(operand) && !shapes_.of(operand).isRowUniform())
          causes.insert(cast<Instruction>(operand));
    }
    return waste;
  }

  void addLevel(const FlowGraph::Level& level, double frequency, double waste) {
    for (const FlowGraph::Node& node : level.nodes) {
      total_.diverges |= node.body && shapes_.divergence(node).lanes;
      if (node.body) {
        addLevel(*node.body, frequency * iterationsPerLoop, std::max(waste, wasteOf(node)));
        continue;
      }
      for (Instruction& instruction : *node.block)
        addInstruction(instruction, frequency, frequency * waste);
      if (level.loop && !level.loop->isLoopExiting(node.block) && shapes_.divergence(node).lanes)
        total_.scalar += frequency * mispredictionCost;
    }
    if (level.loop && level.loop->isInnermost())
      total_.pressure = std::max(total_.pressure, pressureIn(*level.loop));
  }

  void addInstruction(Instruction& instruction, double scalarWeight, double vectorWeight) {
    if (isa<PHINode, GetElementPtrInst, BitCastInst, FreezeInst, ExtractElementInst, InsertElementInst>(instruction) ||
        primitiveOf(&instruction) == Primitive::Guard)
      return;
    if (const auto* call = dyn_cast<CallInst>(&instruction); call && call->hasFnAttr(Attribute::Cold))
      return;
    const Access access = accessOf(instruction);
    Type* type = access ? access.type : instruction.getType();
    const Shape shape = shapes_.of(access ? access.pointer->get() : &instruction);
    total_.scalar += scalarWeight;

    Value* moved = access && access.writes ? instruction.getOperand(0) : &instruction;
    double cost = type->isVoidTy() || shapes_.of(moved).hasBase() ? 1 : registersOf(type);
    double size = cost;
    if (runsPerLane(instruction)) {
      cost = 2.0 * lanes_;
      total_.scalar += scalarWeight;
      total_.separate += cost * vectorWeight;
    } else if (access && !shape.isRowUniform()) {
      size = cost = accessCost(access, vectorWeight, vectorWeight >= raggedWaste * scalarWeight);
      total_.sharedLoads += !access.writes && !shape.perRow && scalarWeight > 1 ? cost * vectorWeight : 0;
    } else if (primitiveOf(&instruction) == Primitive::Test) {
      size = 4;
    }
    total_.vector += cost * vectorWeight;
    if (cost * vectorWeight > total_.highestCost) {
      total_.highestCost = cost * vectorWeight;
      total_.costliest = &instruction;
    }
    total_.size += size;
    total_.doubled += type->getScalarSizeInBits() == 64 && !shapes_.of(moved).hasBase() ? cost * vectorWeight : 0;
  }

  double accessCost(const Access& access, double weight, bool isRagged) {
    Value* address = splitGuard(*access.pointer).address;
    const auto linear = linearize(address, kernel_, shapes_);
    const Shape shape = linear ? linear->shape : shapes_.of(address);
    const double registers = registersOf(access.type);
    const unsigned count = componentsOf(access.type).size();
    const double shuffles = count > 1 ? registers * Log2_32_Ceil(count) : 0;
    if (shape.kind != Shape::Kind::Varying) {
      const double test = shape.kind == Shape::Kind::Strided ? 0 : 8;
      if (shape.stride == 0 || movesAsBlock(kernel_.target, shape.stride, access.sizeBytes() / count, count))
        return registers * std::max(1.0, std::abs(static_cast<double>(shape.stride)) / access.sizeBytes()) + shuffles +
               test;
    }
    if (!isRagged && walksAlongRow(access, graph_.loops().getLoopFor(access.instruction->getParent()))) {
      total_.rowWalks.push_back(access);
      return lanes_ * costPerWalkingLane;
    }
    if (linear && !access.writes && count == 1)
      if (const unsigned vectors = countTableVectors(kernel_, shapes_, lanes_, *linear, access.sizeBytes()))
        return 1 + vectors;
    const double separate = lanes_ * (access.writes ? costPerSeparateStore : costPerSeparateLoad);
    total_.separate += separate * weight;
    return separate + shuffles;
  }

  double pressureIn(const Loop& loop) const {
    SmallPtrSet<Value*, 16> kept;
    for (BasicBlock* block : loop.blocks())
      for (Instruction& instruction : *block) {
        if (isa<PHINode>(instruction) && block == loop.getHeader())
          kept.insert(&instruction);
        else
          for (Value* operand : instruction.operands())
            if (isa<Instruction>(operand) && loop.isLoopInvariant(operand))
              kept.insert(operand);
      }
    double registers = 0;
    for (Value* value : kept)
      registers += shapes_.of(value).hasBase() ? 0 : registersOf(value->getType());
    return registers;
  }

  const Kernel& kernel_;
  const FlowGraph& graph_;
  const LaneShapes shapes_;
  unsigned lanes_;
  Estimate total_;
};

/// The part of the gangs' lanes that have a work-item, along one dimension.
double occupancy(std::uint64_t items, std::uint64_t extent) {
  return static_cast<double>(items) / static_cast<double>(alignTo(items, extent));
}

/// The dimension, other than the lanes', to stack rows along.
unsigned acrossDimension(const Size3& items, unsigned laneDimension) {
  const unsigned first = laneDimension == 0 ? 1 : 0;
  const unsigned second = laneDimension == 2 ? 1 : 2;
  return items[first] < mostRows && items[second] > items[first] ? second : first;
}

void chooseRows(const Kernel& kernel, const Size3& items, const Estimate& estimate, bool transposes, GangShape& gang) {
  const unsigned across = gang.rowDimension;
  const bool gathersDominate = estimate.separate > estimate.vector / 2;
  // The lanes of a row walk are as many streams as a cache set can hold.
  const unsigned most = gathersDominate && !transposes ? 2 : estimate.rowWalks.empty() ? mostRows : 1;
  for (gang.rows = most; gang.rows > 1; gang.rows /= 2) {
    if (gang.rows * estimate.size > mostVectorInstructions ||
        gang.rows * (estimate.pressure + 1) > kernel.target.vectorRegisters())
      continue;
    const bool fitsAcross = occupancy(items[across], gang.rows) > 0.85;
    const bool fitsAlong =
        occupancy(items[gang.laneDimension], gang.width()) > 0.85 * occupancy(items[gang.laneDimension], gang.lanes);
    if (fitsAcross && (estimate.sharedLoads > 0 || transposes || !fitsAlong))
      return;
    if (fitsAlong)
      break;
  }
  gang.rowDimension = gang.laneDimension;
}

} // namespace

GangShape subGroupGang(const Kernel& kernel) {
  const unsigned forced = kernel.launch.forcedGang.lanes;
  const unsigned lanes = std::min(forced > 1 ? forced : kernel.target.lanes(), kernel.launch.subGroupSize);
  return {.lanes = lanes, .rows = kernel.launch.subGroupSize / lanes};
}

GangChoice chooseGang(const Kernel& kernel) {
  const Size3 items =
      kernel.code.tiling.kind == Tiling::Kind::Gangs ? kernel.launch.coarseGlobalSize : kernel.code.tiling.items;
  if (GangShape gang = kernel.launch.forcedGang; gang.lanes != 0) {
    gang.rowDimension = items[1] > 1 ? 1 : 0;
    return {gang};
  }

  const FlowGraph graph(*kernel.function);
  GangShape best;
  Estimate bestEstimate;
  const Instruction* costliest = nullptr;
  std::array<double, 3> separate{};
  GangShape rival{0, 0};
  double bestCost = std::numeric_limits<double>::infinity();
  for (unsigned d = 0; d < 3; ++d) {
    if (items[d] < 2)
      continue;
    const GangShape gang{
        .lanes = static_cast<unsigned>(std::min<std::uint64_t>(kernel.target.lanes(), PowerOf2Ceil(items[d]))),
        .rows = 2,
        .laneDimension = d,
        .rowDimension = acrossDimension(items, d)};
    const Estimate estimate = Estimator(kernel, graph, gang).run();
    separate[d] = estimate.separate;
    costliest = costliest ? costliest : estimate.costliest;
    const double cost = estimate.vector / (gang.lanes * occupancy(items[d], gang.lanes));
    if (cost < estimate.scalar && cost < 0.85 * bestCost) {
      best = gang;
      bestEstimate = estimate;
      bestCost = cost;
      rival = cost > leastDoubtfulRatio * estimate.scalar ? GangShape{1, 1} : GangShape{0, 0};
    } else if (d == 0 && cost < mostDoubtfulRatio * estimate.scalar) {
      rival = {gang.lanes, 1};
    }
  }
  // A row of 64-bit elements would be two vectors with one mask, which must be split and joined all the time. In a
  // divergent loop, though, more rows cost more still.
  if (best.lanes == kernel.target.lanes() && best.lanes > 4 && !bestEstimate.diverges &&
      bestEstimate.doubled > bestEstimate.vector / 2) {
    best.lanes /= 2;
    bestEstimate = Estimator(kernel, graph, best).run();
  }
  // Where neither dimension makes all accesses consecutive, rows across the lanes share their cache lines.
  const bool transposes = separate[best.laneDimension] > 0 && separate[best.rowDimension] > 0;
  if (best.lanes > 1)
    chooseRows(kernel, items, bestEstimate, transposes, best);
  return {best, costliest, bestEstimate.rowWalks, rival};
}

} // namespace clarify::compiler

#include "compiler/barriers/regions.hpp"

#include "compiler/primitives.hpp"
#include "compiler/vectorize/lane_shapes.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr unsigned mostRecomputedSteps = 12;

/// The values that are the same in all gangs of a group, if all barriers are reached in step.
std::optional<DenseSet<const Value*>> proveInStep(const Kernel& kernel, ArrayRef<CallInst*> barriers) {
  const FlowGraph graph(*kernel.function);
  // The same analysis as between the rows of a gang, with gangs for rows.
  const LaneShapes shapes(graph, 1, [&](const Value& value, const LaneShapes&) -> std::optional<Shape> {
    bool differs = &value == kernel.input(Input::PrivateMemory) || &value == kernel.input(Input::Gang);
    for (unsigned d = 0; d < 3; ++d)
      differs |= &value == kernel.input(Input::FirstItem, d) && kernel.code.tiling.gangGrid()[d] > 1;
    // Another gang may write to the memory before this one reads it.
    if (const auto* instruction = dyn_cast<Instruction>(&value))
      differs = instruction->mayReadFromMemory() && !instruction->hasMetadata(LLVMContext::MD_invariant_load);
    return differs ? std::optional(Shape{.kind = Shape::Kind::Strided, .perRow = true}) : std::nullopt;
  });

  for (const CallInst* barrier : barriers) {
    const auto* missing = dyn_cast<Constant>(barrier->getArgOperand(2));
    if (!shapes.isConvergent(barrier->getParent()) || !shapes.of(barrier->getArgOperand(1)).isUniform() || !missing ||
        !missing->isNullValue())
      return std::nullopt;
  }
  DenseSet<const Value*> shared;
  for (const Instruction& instruction : instructions(*kernel.function))
    if (shapes.of(&instruction).isUniform())
      shared.insert(&instruction);
  return shared;
}

void collectBlocks(Regions::Region& region) {
  region.blocks.insert(region.entry);
  for (std::size_t i = 0; i < region.blocks.size(); ++i)
    if (!barrierEnding(*region.blocks[i]))
      region.blocks.insert_range(successors(region.blocks[i]));
}

/// Where the value of a use must be at hand.
BasicBlock* blockOf(const Use& use) {
  auto* user = cast<Instruction>(use.getUser());
  return isa<PHINode>(user) ? cast<PHINode>(user)->getIncomingBlock(use) : user->getParent();
}

class Liveness {
public:
  explicit Liveness(ArrayRef<Regions::Region> regions)
      : regions_(regions), dominators_(*regions[0].entry->getParent()) {
    for (const auto& [index, region] : enumerate(regions))
      for (const BasicBlock* block : region.blocks)
        holders_[block].push_back(index);
  }

  /// Whether some path from `value` to its use in `block` may lead through a barrier.
  bool mayCrossBarrier(const Instruction& value, const BasicBlock& block) const {
    return &block != value.getParent() && any_of(holders_.lookup(&block), [&](unsigned index) {
      return regions_[index].barrier && dominators_.dominates(value.getParent(), regions_[index].barrier->getParent());
    });
  }

  /// The regions that a value is live into.
  SmallSetVector<unsigned, 4> regionsOf(Instruction& value) const {
    SmallVector<BasicBlock*> pending;
    for (const Use& use : value.uses())
      pending.push_back(blockOf(use));
    SmallSetVector<unsigned, 4> live;
    SmallPtrSet<BasicBlock*, 16> seen{value.getParent()};
    while (!pending.empty()) {
      BasicBlock* block = pending.pop_back_val();
      const auto holders = holders_.find(block);
      if (holders == holders_.end() || !seen.insert(block).second)
        continue;
      // Only a region that defines the value need be searched block by block.
      for (const unsigned index : holders->second) {
        const Regions::Region& region = regions_[index];
        if (block != region.entry && region.blocks.contains(value.getParent()))
          append_range(pending, predecessors(block));
        else if (region.barrier && live.insert(index))
          pending.push_back(region.barrier->getParent());
      }
    }
    return live;
  }

private:
  ArrayRef<Regions::Region> regions_;
  DominatorTree dominators_;
  DenseMap<const BasicBlock*, SmallVector<unsigned, 2>> holders_;
};

bool canRecompute(const Kernel& kernel, Value* value, unsigned& steps) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction)
    return true;
  const bool readsFrame =
      isa<LoadInst>(instruction) && getUnderlyingObject(instruction->getOperand(0)) == kernel.input(Input::Frame);
  const bool isCheap =
      isa<CastInst, GetElementPtrInst, CmpInst, BinaryOperator, SelectInst, InsertElementInst, ShuffleVectorInst>(
          instruction) &&
      !instruction->isIntDivRem() && !instruction->getType()->isFPOrFPVectorTy();
  ++steps;
  return (readsFrame || isCheap) && steps <= mostRecomputedSteps &&
         all_of(instruction->operands(), [&](Value* operand) { return canRecompute(kernel, operand, steps); });
}

Value* recompute(Value* value, IRBuilder<>& builder, DenseMap<Value*, Value*>& copies) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction)
    return value;
  if (Value* known = copies.lookup(value))
    return known;
  Instruction* copy = instruction->clone();
  for (Use& operand : copy->operands())
    operand.set(recompute(operand, builder, copies));
  return copies[value] = builder.Insert(copy);
}

/// Gives each block its own copy of the cheap values that would reach it across a barrier. Later passes move a copy
/// out of the loops within its region.
void recomputeCheapValues(const Kernel& kernel, const Liveness& liveness) {
  MapVector<BasicBlock*, SmallVector<Use*>> usesIn;
  for (Instruction& value : instructions(*kernel.function)) {
    if (unsigned steps = 0; !value.isUsedOutsideOfBlock(value.getParent()) || !canRecompute(kernel, &value, steps))
      continue;
    for (Use& use : value.uses())
      if (BasicBlock* block = blockOf(use); liveness.mayCrossBarrier(value, *block))
        usesIn[block].push_back(&use);
  }
  std::vector<std::pair<Use*, Value*>> changes; // Made last, so that no copy is copied.
  for (const auto& [block, uses] : usesIn) {
    IRBuilder<> builder(block, block->getFirstInsertionPt());
    DenseMap<Value*, Value*> copies;
    for (Use* use : uses)
      changes.emplace_back(use, recompute(*use, builder, copies));
  }
  for (const auto& [use, copy] : changes)
    use->set(copy);

  SmallVector<WeakTrackingVH> unused;
  for (Instruction& value : instructions(*kernel.function))
    if (isInstructionTriviallyDead(&value))
      unused.emplace_back(&value);
  RecursivelyDeleteTriviallyDeadInstructions(unused);
}

} // namespace

Regions findRegions(Kernel& kernel, bool prove) {
  Function& function = *kernel.function;
  const SmallVector<CallInst*> barriers = findCalls(function, Primitive::GangBarrier);
  const auto shared = prove && !barriers.empty() ? proveInStep(kernel, barriers) : std::nullopt;
  Regions result{.regions = {{&function.getEntryBlock()}}, .inStep = barriers.empty() || shared};
  for (CallInst* barrier : barriers)
    result.regions.push_back({barrier->getParent()->splitBasicBlock(barrier->getNextNode()), barrier});
  for_each(result.regions, collectBlocks);
  if (barriers.empty())
    return result;

  const Liveness liveness(result.regions);
  recomputeCheapValues(kernel, liveness);
  std::vector<std::pair<Instruction*, SmallSetVector<unsigned, 4>>> live;
  for (Instruction& value : instructions(function))
    if (auto regions = liveness.regionsOf(value); !regions.empty() && !isa<AllocaInst>(value))
      live.emplace_back(&value, std::move(regions));

  for (const auto& [value, regions] : live) {
    Regions::Carried carried{DemoteRegToStack(*value), value->getParent()};
    if (!shared || !shared->contains(value)) {
      const std::uint64_t size = function.getDataLayout().getTypeStoreSize(value->getType());
      carried.offsetBytes = alignTo(result.contextBytes, std::min<std::uint64_t>(PowerOf2Ceil(size), 64));
      result.contextBytes = *carried.offsetBytes + size;
    }
    for (const unsigned region : regions)
      result.regions[region].carriedIn.push_back(result.carried.size());
    result.carried.push_back(carried);
  }
  return result;
}

CallInst* barrierEnding(BasicBlock& block) {
  Instruction* last = block.getTerminator()->getPrevNode();
  return last && primitiveOf(last) == Primitive::GangBarrier ? cast<CallInst>(last) : nullptr;
}

} // namespace clarify::compiler

#include "compiler/barriers/regions.hpp"

#include "compiler/primitives.hpp"
#include "compiler/vectorize/lane_shapes.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr unsigned mostRecomputedSteps = 8;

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

/// The regions that `value` is live into.
SmallVector<unsigned> liveRegions(Instruction& value, const DenseMap<BasicBlock*, unsigned>& regionAt) {
  SmallVector<BasicBlock*> pending;
  for (const Use& use : value.uses()) {
    auto* user = cast<Instruction>(use.getUser());
    pending.push_back(isa<PHINode>(user) ? cast<PHINode>(user)->getIncomingBlock(use) : user->getParent());
  }
  SmallVector<unsigned> live;
  SmallPtrSet<BasicBlock*, 16> seen{value.getParent()};
  while (!pending.empty()) {
    BasicBlock* block = pending.pop_back_val();
    if (!seen.insert(block).second)
      continue;
    if (const unsigned region = regionAt.lookup(block))
      live.push_back(region);
    append_range(pending, predecessors(block));
  }
  return live;
}

bool canRecompute(const Kernel& kernel, Value* value, unsigned& steps) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction)
    return true;
  const bool readsFrame =
      isa<LoadInst>(instruction) && getUnderlyingObject(instruction->getOperand(0)) == kernel.input(Input::Frame);
  const bool isCheap = isa<CastInst, GetElementPtrInst, CmpInst, BinaryOperator, SelectInst>(instruction) &&
                       !instruction->isIntDivRem() && !instruction->getType()->isFPOrFPVectorTy();
  ++steps;
  return (readsFrame || isCheap) && steps <= mostRecomputedSteps &&
         all_of(instruction->operands(), [&](Value* operand) { return canRecompute(kernel, operand, steps); });
}

Value* recompute(Value* value, IRBuilder<>& builder) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction)
    return value;
  Instruction* copy = instruction->clone();
  for (Use& operand : copy->operands())
    operand.set(recompute(operand, builder));
  return builder.Insert(copy);
}

} // namespace

Regions findRegions(Kernel& kernel, bool prove) {
  Function& function = *kernel.function;
  Regions result{.regions = {{&function.getEntryBlock()}}};
  const SmallVector<CallInst*> barriers = findCalls(function, Primitive::GangBarrier);
  if (barriers.empty())
    return result;

  const auto shared = prove ? proveInStep(kernel, barriers) : std::nullopt;
  result.inStep = shared.has_value();
  DenseMap<BasicBlock*, unsigned> regionAt;
  for (CallInst* barrier : barriers) {
    BasicBlock* entry = barrier->getParent()->splitBasicBlock(barrier->getNextNode());
    regionAt[entry] = result.regions.size();
    result.regions.push_back({entry, barrier});
  }

  struct Live {
    Instruction* value;
    SmallVector<unsigned> regions;
    SmallVector<Value*> recomputed;
  };
  std::vector<Live> live;
  for (Instruction& instruction : instructions(function))
    if (auto regions = liveRegions(instruction, regionAt); !regions.empty() && !isa<AllocaInst>(instruction))
      live.push_back({&instruction, std::move(regions)});
  // Before any value's uses are rewritten, while the operands can still be followed.
  for (Live& each : live)
    if (unsigned steps = 0; canRecompute(kernel, each.value, steps))
      for (const unsigned region : each.regions) {
        IRBuilder<> builder(&result.regions[region].entry->front());
        each.recomputed.push_back(recompute(each.value, builder));
      }

  for (Live& each : live) {
    Regions::Carried carried{DemoteRegToStack(*each.value), each.value->getParent()};
    for (Value* copy : each.recomputed)
      IRBuilder<>(cast<Instruction>(copy)->getNextNode()).CreateStore(copy, carried.variable);
    if (!each.recomputed.empty())
      continue;
    if (!shared || !shared->contains(each.value)) {
      const std::uint64_t size = function.getDataLayout().getTypeStoreSize(each.value->getType());
      carried.offsetBytes = alignTo(result.contextBytes, std::min<std::uint64_t>(PowerOf2Ceil(size), 64));
      result.contextBytes = *carried.offsetBytes + size;
    }
    for (const unsigned region : each.regions)
      result.regions[region].carriedIn.push_back(result.carried.size());
    result.carried.push_back(carried);
  }
  return result;
}

} // namespace clarify::compiler

#include "compiler/vectorize/obstacles.hpp"

#include "compiler/kernel.hpp"
#include "compiler/primitives.hpp"
#include "compiler/vectorize/flow_graph.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

/// The instructions of `loop` that `values` are computed from, or chosen by.
SmallSetVector<Instruction*, 16> sliceOf(const Loop& loop, ArrayRef<Value*> values) {
  SmallSetVector<Instruction*, 16> slice;
  const auto add = [&](Value* value) {
    if (auto* instruction = dyn_cast<Instruction>(value); instruction && loop.contains(instruction))
      slice.insert(instruction);
  };
  for_each(values, add);
  for (std::size_t i = 0; i < slice.size(); ++i) {
    for_each(slice[i]->operand_values(), add);
    // A flag that is set under a condition: `if (got the lock) done = true`.
    if (auto* phi = dyn_cast<PHINode>(slice[i]); phi && phi->getParent() != loop.getHeader())
      for (BasicBlock* from : phi->blocks()) {
        add(from->getTerminator());
        if (BasicBlock* decider = from->getSinglePredecessor())
          add(decider->getTerminator());
      }
  }
  return slice;
}

bool changesIn(const Loop& loop, Value* value) {
  return any_of(sliceOf(loop, value), [](Instruction* step) { return isa<PHINode>(step) || step->isAtomic() || step->isVolatile(); });
}

/// An access that looks at one place again and again until another work-item changes it. A compare-and-exchange that
/// retries with what it saw needs no other work-item's help, and nor does a counter.
Instruction* findWait(const Loop& loop) {
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  SmallVector<Value*> branches;
  for (BasicBlock* block : exiting)
    branches.push_back(block->getTerminator());

  Instruction* wait = nullptr;
  for (Instruction* instruction : sliceOf(loop, branches)) {
    const Access access = accessOf(*instruction);
    if (!access || !(instruction->isAtomic() || instruction->isVolatile()))
      continue;
    if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(instruction); exchange && changesIn(loop, exchange->getCompareOperand()))
      return nullptr;
    const auto* update = dyn_cast<AtomicRMWInst>(instruction);
    const bool counts = update && (update->getOperation() == AtomicRMWInst::Add || update->getOperation() == AtomicRMWInst::Sub) &&
                        update->getValOperand() != Constant::getNullValue(access.type);
    Value* address = splitGuard(*access.pointer).address;
    if (!counts && !isa<AllocaInst>(address) && !changesIn(loop, address))
      wait = instruction;
  }
  return wait;
}

Instruction* findBarrierInIrreducibleLoop(Function& function) {
  CycleInfo cycles;
  cycles.compute(function);
  for (Instruction& instruction : instructions(function))
    if (const auto* call = dyn_cast<CallInst>(&instruction);
        call && (primitiveOf(call) == Primitive::Barrier || call->getCalledOperand()->getName() == "__clarify_barrier"))
      for (const Cycle* cycle = cycles.getCycle(call->getParent()); cycle; cycle = cycle->getParentCycle())
        if (!cycle->isReducible())
          return &instruction;
  return nullptr;
}

} // namespace

std::optional<Obstacle> findObstacle(Function& function) {
  if (const Instruction* barrier = findBarrierInIrreducibleLoop(function))
    return Obstacle{placeOf(barrier->getDebugLoc()), "this barrier is in a loop that a goto enters in the middle"};
  const LoopInfo loops{DominatorTree(function)};
  for (const Loop* loop : loops.getLoopsInPreorder())
    if (const Instruction* wait = findWait(*loop))
      return Obstacle{placeOf(wait->getDebugLoc()),
                      "a loop waits here for another work-item, which could not go on in lock-step"};
  return std::nullopt;
}

} // namespace clarify::compiler

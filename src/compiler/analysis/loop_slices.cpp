#include "compiler/analysis/loop_slices.hpp"

#include "compiler/primitives.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace clarify::compiler {
namespace {

bool changesIn(const Loop& loop, Value* value) {
  return any_of(sliceOf(loop, value), [](Instruction* step) {
    if (auto* phi = dyn_cast<PHINode>(step))
      return !phi->hasConstantValue();
    return accessOf(*step) && (step->isAtomic() || step->isVolatile());
  });
}

/// A variable that every iteration steps by a constant.
bool isCounter(const Loop& loop, Instruction* step) {
  auto* phi = dyn_cast<PHINode>(step);
  return phi && phi->getParent() == loop.getHeader() && all_of(phi->incoming_values(), [&](Use& next) {
           return !loop.contains(phi->getIncomingBlock(next)) ||
                  match(next.get(), m_BinOp(m_Specific(phi), m_ConstantInt()));
         });
}

/// Whether a branch that leaves the loop compares a counter with something that no other work-item changes.
bool isCounted(const Loop& loop) {
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  return any_of(exiting, [&](BasicBlock* block) {
    const LoopSlice slice = sliceOf(loop, block->getTerminator());
    return any_of(slice, [&](Instruction* step) { return isCounter(loop, step); }) &&
           none_of(slice, [](Instruction* step) { return step->isAtomic(); });
  });
}

} // namespace

LoopSlice sliceOf(const Loop& loop, ArrayRef<Value*> values) {
  LoopSlice slice;
  const auto add = [&](Value* value) {
    if (auto* instruction = dyn_cast<Instruction>(value); instruction && loop.contains(instruction))
      slice.insert(instruction);
  };
  for_each(values, add);
  for (std::size_t i = 0; i < slice.size(); ++i) {
    for_each(slice[i]->operand_values(), add);
    // A flag that is set under a condition: `if (got the lock) done = true`.
    if (auto* phi = dyn_cast<PHINode>(slice[i]))
      for (BasicBlock* from : phi->blocks())
        for (BasicBlock* decider = from; phi->getParent() != loop.getHeader() && decider && loop.contains(decider);
             decider = decider->getSinglePredecessor())
          add(decider->getTerminator());
  }
  return slice;
}

LoopSlice exitSliceOf(const Loop& loop) {
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  return sliceOf(loop, map_to_vector(exiting, [](BasicBlock* block) -> Value* { return block->getTerminator(); }));
}

Instruction* findWait(const Loop& loop) {
  Instruction* wait = nullptr;
  for (Instruction* instruction : exitSliceOf(loop)) {
    const Access access = accessOf(*instruction);
    if (!access || !(instruction->isAtomic() || instruction->isVolatile()) ||
        instruction->hasMetadata(LLVMContext::MD_nosanitize))
      continue;
    if (instruction->getNumOperands() > 1 && changesIn(loop, instruction->getOperand(1)))
      return nullptr;
    const auto* update = dyn_cast<AtomicRMWInst>(instruction);
    const bool counts = update && is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, update->getOperation()) &&
                        update->getValOperand() != Constant::getNullValue(access.type);
    Value* address = splitGuard(*access.pointer).address;
    if (!counts && !isa<AllocaInst>(address) && !changesIn(loop, address) && (!wait || access.writes))
      wait = instruction;
  }
  return wait && !isCounted(loop) ? wait : nullptr;
}

} // namespace clarify::compiler

#include "compiler/checks/barrier_iterations.hpp"

#include "compiler/primitives.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace clarify::compiler {

PHINode* countIterations(const Loop& loop) {
  BasicBlock* header = loop.getHeader();
  IRBuilder<> builder(header, header->begin());
  PHINode* counter = builder.CreatePHI(builder.getInt64Ty(), 2);
  builder.SetInsertPoint(header->getFirstInsertionPt());
  Value* next = builder.CreateAdd(counter, builder.getInt64(1));
  for (BasicBlock* predecessor : predecessors(header))
    counter->addIncoming(loop.contains(predecessor) ? next : builder.getInt64(0), predecessor);
  return counter;
}

void countBarrierIterations(Function& function) {
  const SmallVector<CallInst*> barriers = findCalls(function, Primitive::Barrier);
  if (barriers.empty())
    return;
  const LoopInfo loops{DominatorTree(function)};
  DenseMap<const Loop*, Value*> counters;
  for (CallInst* barrier : barriers) {
    IRBuilder<> builder(barrier);
    Value* agreement = barrier->getArgOperand(1);
    for (const Loop* loop = loops.getLoopFor(barrier->getParent()); loop; loop = loop->getParentLoop()) {
      Value*& counter = counters[loop];
      if (!counter)
        counter = countIterations(*loop);
      agreement = builder.CreateAdd(builder.CreateMul(agreement, builder.getInt64(0x9e3779b97f4a7c15)), counter);
    }
    barrier->setArgOperand(1, agreement);
  }
}

} // namespace clarify::compiler

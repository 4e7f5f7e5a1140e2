#include "compiler/checks/record_failure.hpp"
#include "compiler/primitives.hpp"
#include "compiler/vectorize/vectorize.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

Value* lowerTest(CallInst& test) {
  IRBuilder<> builder(&test);
  Value* passes = builder.CreateFreeze(builder.CreateICmpULT(test.getArgOperand(1), test.getArgOperand(2)));
  builder.SetInsertPoint(SplitBlockAndInsertIfElse(passes, test.getIterator(), false,
                                                   MDBuilder(test.getContext()).createLikelyBranchWeights()));
  recordFailure(builder, constantOperand(test, 0), builder.getInt64(1), test.getArgOperand(1), test.getArgOperand(3));
  return passes;
}

void skipUnless(Value* allowed, Instruction& access) {
  BasicBlock* before = access.getParent();
  Instruction* end = SplitBlockAndInsertIfThen(allowed, access.getIterator(), false,
                                               MDBuilder(access.getContext()).createLikelyBranchWeights());
  access.moveBefore(end->getIterator());
  if (access.use_empty())
    return;
  PHINode* result = PHINode::Create(access.getType(), 2, "", end->getSuccessor(0)->begin());
  access.replaceAllUsesWith(result);
  result->addIncoming(&access, access.getParent());
  result->addIncoming(Constant::getNullValue(access.getType()), before);
}

} // namespace

void lowerForOneLane(Kernel& kernel) {
  // Last first, so that each split moves only a short tail of its block.
  const SmallVector<Access> accesses = findAccesses(*kernel.function);
  for (const Access& access : reverse(accesses))
    if (const auto [address, allowed] = splitGuard(*access.pointer); allowed) {
      access.pointer->set(address);
      skipUnless(allowed, *access.instruction);
    }

  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(*kernel.function))
    if (primitiveOf(&instruction) != Primitive::None)
      calls.push_back(cast<CallInst>(&instruction));
  for (CallInst* call : reverse(calls)) {
    IRBuilder<> builder(call);
    switch (primitiveOf(call)) {
    case Primitive::Item: replaceAndErase(call, kernel.input(Input::FirstItem, constantOperand(*call, 0))); break;
    case Primitive::Test: replaceAndErase(call, lowerTest(*call)); break;
    case Primitive::Guard: call->eraseFromParent(); break;
    case Primitive::Ballot: replaceAndErase(call, builder.CreateZExt(call->getArgOperand(0), call->getType())); break;
    case Primitive::Shuffle: replaceAndErase(call, call->getArgOperand(0)); break;
    case Primitive::SubGroupBarrier: call->eraseFromParent(); break;
    case Primitive::Barrier:
      callPrimitive(builder, Primitive::GangBarrier, builder.getVoidTy(),
                    {call->getArgOperand(0), call->getArgOperand(1), builder.getInt64(0)});
      call->eraseFromParent();
      break;
    default: replaceAndErase(call, builder.getInt64(0)); // Lane and Row
    }
  }
}

} // namespace clarify::compiler

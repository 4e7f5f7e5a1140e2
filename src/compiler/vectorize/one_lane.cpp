#include "compiler/checks/record_failure.hpp"
#include "compiler/primitives.hpp"
#include "compiler/vectorize/gang_builder.hpp"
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

} // namespace

void lowerForOneLane(Kernel& kernel) {
  for (const Access& access : findAccesses(*kernel.function))
    if (const auto [address, allowed] = splitGuard(*access.pointer); allowed) {
      IRBuilder<> builder(access.instruction);
      Value* dummy = dummyMemory(builder, kernel.input(Input::Worker), access.writes, address->getType());
      access.pointer->set(builder.CreateSelect(allowed, address, dummy));
      if (isa<AtomicRMWInst>(access.instruction)) {
        builder.SetInsertPoint(access.instruction->getNextNode());
        Value* result = builder.CreateSelect(allowed, access.instruction, Constant::getNullValue(access.type));
        access.instruction->replaceUsesWithIf(result, [&](Use& use) { return use.getUser() != result; });
      }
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
    case Primitive::Guard: replaceAndErase(call, call->getArgOperand(0)); break;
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

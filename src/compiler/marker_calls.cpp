#include "compiler/marker_calls.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace clarify::compiler {

CallInst* callMarker(IRBuilderBase& builder, StringRef name, ArrayRef<Value*> operands) {
  const auto types = map_to_vector(operands, [](Value* operand) { return operand->getType(); });
  const FunctionCallee marker = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      name, FunctionType::get(builder.getVoidTy(), types, false));
  CallInst* call = builder.CreateCall(marker, operands);
  call->setOnlyAccessesInaccessibleMemory();
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  call->addFnAttr(Attribute::NoMerge);
  return call;
}

SmallVector<CallInst*> callsOf(Function& function, StringRef name) {
  SmallVector<CallInst*> calls;
  if (const Function* callee = function.getParent()->getFunction(name))
    for (Instruction& instruction : instructions(function))
      if (auto* call = dyn_cast<CallInst>(&instruction); call && call->getCalledOperand() == callee)
        calls.push_back(call);
  return calls;
}

} // namespace clarify::compiler

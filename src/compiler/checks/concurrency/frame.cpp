#include "compiler/checks/concurrency/frame.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace clarify::compiler {

Value* loadConcurrencyFrame(IRBuilderBase& builder) {
  Value* worker = builder.GetInsertBlock()->getParent()->getArg(static_cast<unsigned>(Input::Worker));
  return loadField(builder, worker, offsetof(WorkerFrame, concurrency), builder.getPtrTy());
}

Value* loadStampField(IRBuilderBase& builder, std::uint64_t offsetBytes) {
  return loadField(builder, loadConcurrencyFrame(builder), offsetof(ConcurrencyFrame, stamps) + offsetBytes,
                   builder.getInt64Ty());
}

CallInst* callRuntime(IRBuilderBase& builder, std::uint64_t offsetBytes, ArrayRef<Value*> operands, bool givesWord) {
  Type* word = builder.getInt64Ty();
  Value* frame = loadConcurrencyFrame(builder);
  SmallVector<Value*> arguments{frame};
  SmallVector<Type*> types{frame->getType()};
  for (Value* operand : operands) {
    arguments.push_back(operand->getType()->isPointerTy() ? builder.CreatePtrToInt(operand, word)
                                                          : builder.CreateZExt(operand, word));
    types.push_back(word);
  }
  CallInst* call = builder.CreateCall(FunctionType::get(givesWord ? word : builder.getVoidTy(), types, false),
                                      loadField(builder, frame, offsetBytes, builder.getPtrTy()), arguments);
  call->setOnlyAccessesInaccessibleMemory();
  call->setDoesNotThrow();
  return call;
}

CallInst* endLaunch(IRBuilderBase& builder, unsigned site, Value* stamp) {
  CallInst* call = callRuntime(builder, offsetof(ConcurrencyFrame, stuck), {builder.getInt32(site), stamp});
  call->addFnAttr(Attribute::Cold);
  return call;
}

void buildIf(IRBuilderBase& builder, Value* condition) {
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(), false));
}

} // namespace clarify::compiler

#include "compiler/checks/concurrency/frame.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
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

void buildIf(IRBuilderBase& builder, Value* condition) {
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(), false));
}

Value* mixIntoHash(IRBuilderBase& builder, Value* hash, Value* value) {
  Type* type = value->getType();
  if (auto* vector = dyn_cast<FixedVectorType>(type)) {
    // The fourth component of a vector of three is undefined.
    for (unsigned i = 0; i < vector->getNumElements(); ++i)
      if (!isa_and_nonnull<UndefValue>(findScalarElement(value, i)))
        hash = mixIntoHash(builder, hash, builder.CreateExtractElement(value, i));
    return hash;
  }
  if (type->isAggregateType()) {
    const unsigned count = type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
    for (unsigned i = 0; i < count; ++i)
      hash = mixIntoHash(builder, hash, builder.CreateExtractValue(value, i));
    return hash;
  }
  const unsigned bits = builder.GetInsertBlock()->getDataLayout().getTypeSizeInBits(type);
  Value* integer = builder.CreateFreeze(builder.CreateBitOrPointerCast(value, builder.getIntNTy(bits)));
  for (unsigned low = 0; low < bits; low += 32) {
    Value* part = builder.CreateZExtOrTrunc(low ? builder.CreateLShr(integer, low) : integer, builder.getInt32Ty());
    hash = builder.CreateMul(builder.CreateAdd(hash, part), builder.getInt32(0x9e3779b1));
  }
  return hash;
}

} // namespace clarify::compiler

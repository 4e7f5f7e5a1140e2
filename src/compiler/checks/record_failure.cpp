#include "compiler/checks/record_failure.hpp"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr StringLiteral recorderName = "clarify_record_failure";
/// With it, the callee saves the few registers that it uses, and a call costs the hot path nothing.
constexpr StringLiteral keepsRegisters = "no_caller_saved_registers";

/// `void (ptr worker, i64 site, i64 tile, i64 gang, i64 lanes, i64 value, i64 detail)`
Function* createRecorder(llvm::Module& module) {
  IRBuilder<> builder(module.getContext());
  SmallVector<Type*> parameters(7, builder.getInt64Ty());
  parameters[0] = builder.getPtrTy();
  Function* recorder = Function::Create(FunctionType::get(builder.getVoidTy(), parameters, false),
                                        Function::InternalLinkage, recorderName, module);
  recorder->addFnAttr(keepsRegisters);
  builder.SetInsertPoint(BasicBlock::Create(builder.getContext(), "", recorder));
  Value* worker = recorder->getArg(0);
  Value* site = recorder->getArg(1);
  const auto loadPointer = [&](std::uint64_t offsetBytes) {
    return builder.CreateLoad(builder.getPtrTy(), fieldAddress(builder, worker, offsetBytes));
  };

  Value* counter = builder.CreateGEP(builder.getInt64Ty(), loadPointer(offsetof(WorkerFrame, failureCounts)), site);
  Value* count = builder.CreateLoad(builder.getInt64Ty(), counter);
  builder.CreateStore(builder.CreateAdd(count, builder.CreateUnaryIntrinsic(Intrinsic::ctpop, recorder->getArg(4))),
                      counter);

  // Only a site's first failure is kept. The others go to the spare record at index 0.
  Value* index = builder.CreateSelect(builder.CreateIsNull(count), builder.CreateAdd(site, builder.getInt64(1)),
                                      builder.getInt64(0));
  Value* record = builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), sizeof(FailureRecord)),
                                    loadPointer(offsetof(WorkerFrame, failures)), index);
  constexpr std::array fields{offsetof(FailureRecord, tile), offsetof(FailureRecord, gang),
                              offsetof(FailureRecord, lanes), offsetof(FailureRecord, value),
                              offsetof(FailureRecord, detail)};
  for (auto [offsetBytes, argument] : zip_equal(fields, drop_begin(recorder->args(), 2)))
    builder.CreateStore(&argument, fieldAddress(builder, record, offsetBytes));
  builder.CreateRetVoid();
  return recorder;
}

} // namespace

void recordFailure(IRBuilderBase& builder, std::uint64_t site, Value* lanes, Value* value, Value* detail) {
  Function* function = builder.GetInsertBlock()->getParent();
  const auto input = [&](Input which) { return function->getArg(static_cast<unsigned>(which)); };
  Function* recorder = function->getParent()->getFunction(recorderName);
  if (!recorder)
    recorder = createRecorder(*function->getParent());
  CallInst* call = builder.CreateCall(recorder, {input(Input::Worker), builder.getInt64(site), input(Input::Tile),
                                                 input(Input::Gang), lanes, value, detail});
  call->addFnAttr(Attribute::get(builder.getContext(), keepsRegisters));
  call->setOnlyAccessesInaccessibleMemory();
  call->addFnAttr(Attribute::WillReturn);
  call->setDoesNotThrow();
}

} // namespace clarify::compiler

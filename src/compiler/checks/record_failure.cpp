#include "compiler/checks/record_failure.hpp"

#include "compiler/prepare/root_addresses.hpp"

using namespace llvm;

namespace clarify::compiler {

void recordFailure(IRBuilderBase& builder, std::uint64_t site, Value* lanes, Value* value, Value* detail) {
  Function* function = builder.GetInsertBlock()->getParent();
  const auto input = [&](Input which) { return function->getArg(static_cast<unsigned>(which)); };
  MDNode* tag = aliasTag(builder.getContext(), "failures");
  // Volatile keeps all of this on the cold path, where LICM would hold it in registers around the loop.
  const auto load = [&](Type* type, Value* base, std::uint64_t offsetBytes) {
    LoadInst* result = builder.CreateLoad(type, fieldAddress(builder, base, offsetBytes), /*isVolatile=*/true);
    result->setMetadata(LLVMContext::MD_tbaa, tag);
    return result;
  };
  const auto store = [&](Value* stored, Value* base, std::uint64_t offsetBytes) {
    builder.CreateStore(stored, fieldAddress(builder, base, offsetBytes))->setMetadata(LLVMContext::MD_tbaa, tag);
  };

  Value* counts = load(builder.getPtrTy(), input(Input::Worker), offsetof(WorkerFrame, failureCounts));
  Value* count = load(builder.getInt64Ty(), counts, site * 8);
  store(builder.CreateAdd(count, builder.CreateUnaryIntrinsic(Intrinsic::ctpop, lanes)), counts, site * 8);

  Value* offset = builder.CreateSelect(builder.CreateIsNull(count),
                                       builder.getInt64((site + 1) * sizeof(FailureRecord)), builder.getInt64(0));
  Value* record =
      builder.CreatePtrAdd(load(builder.getPtrTy(), input(Input::Worker), offsetof(WorkerFrame, failures)), offset);
  store(input(Input::Tile), record, offsetof(FailureRecord, tile));
  store(input(Input::Gang), record, offsetof(FailureRecord, gang));
  store(lanes, record, offsetof(FailureRecord, lanes));
  store(value, record, offsetof(FailureRecord, value));
  store(detail, record, offsetof(FailureRecord, detail));
}

} // namespace clarify::compiler

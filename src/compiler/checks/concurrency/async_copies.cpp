#include "compiler/checks/concurrency/async_copies.hpp"

#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/checks/concurrency/frame.hpp"
#include "compiler/marker_calls.hpp"
#include "compiler/primitives.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr StringLiteral beginName = "__clarify_begin_copy";
constexpr StringLiteral endName = "__clarify_end_copy";
constexpr StringLiteral awaitName = "__clarify_await_copies";

/// The operands of `__clarify_end_copy`.
enum CopyOperand : unsigned { Begun, LocalEnd, GlobalEnd, ToLocal, Count, ElementBytes, Stride, Event };

/// The accesses that can run after a copy and conflict with one of its ends.
SmallVector<const SharedAccess*> findUses(const Kernel& kernel, ArrayRef<CallInst*> copies,
                                          ArrayRef<SharedAccess> accesses) {
  PointerOrigins origins;
  DenseMap<Value*, bool> isWritten; // By pool.
  df_iterator_default_set<BasicBlock*> later;
  for (CallInst* copy : copies) {
    for (const CopyOperand end : {LocalEnd, GlobalEnd})
      for (Value* root : origins.roots(copy->getArgOperand(end)))
        isWritten[poolOf(kernel, root)] |= (end == LocalEnd) == (constantOperand(*copy, ToLocal) != 0);
    for ([[maybe_unused]] BasicBlock* block : depth_first_ext(copy->getParent(), later)) {
    }
  }
  SmallVector<const SharedAccess*> uses;
  for (const SharedAccess& access : accesses)
    if (const auto pool = isWritten.find(access.pool);
        pool != isWritten.end() && (pool->second || access.writes) && later.contains(access.instruction->getParent()))
      uses.push_back(&access);
  return uses;
}

} // namespace

void markCopyAccesses(Function& function, MutableArrayRef<SharedAccess> accesses) {
  const SmallVector<CallInst*> ends = callsOf(function, endName);
  if (ends.empty())
    return;
  const DominatorTree dominators(function);
  for (SharedAccess& access : accesses)
    access.inCopy = any_of(ends, [&](CallInst* end) {
      return dominators.dominates(end->getArgOperand(Begun), access.instruction) &&
             !dominators.dominates(end, access.instruction);
    });
}

void watchAsyncCopies(Kernel& kernel, Clock& clock, ArrayRef<SharedAccess> accesses) {
  Function& function = *kernel.function;
  const SmallVector<CallInst*> copies = callsOf(function, endName);
  if (copies.empty())
    return;
  const SmallVector<const SharedAccess*> uses = findUses(kernel, copies, accesses);
  IRBuilder<> builder(&function.getEntryBlock().front());
  Type* word = builder.getInt64Ty();
  AllocaInst* started = createVariable(builder, word);
  builder.CreateStore(builder.getInt64(0), started);
  const auto isFirstItem = [&] { return builder.CreateIsNull(clock.localLinearId()); };
  const auto hasStarted = [&] { return builder.CreateIsNotNull(builder.CreateLoad(word, started)); };

  // A copy that is given no event gets its own number for one.
  for (CallInst* copy : copies) {
    builder.SetInsertPoint(copy);
    const auto operand = [&](CopyOperand which) { return copy->getArgOperand(which); };
    Value* number = builder.CreateAdd(builder.CreateLoad(word, started), builder.getInt64(1));
    builder.CreateStore(number, started);
    Value* event = builder.CreateSelect(builder.CreateIsNull(operand(Event)), number, operand(Event));
    copy->replaceAllUsesWith(event);
    const unsigned site = kernel.addSite({.writes = constantOperand(*copy, ToLocal) == 0}, *copy);
    buildIf(builder, isFirstItem());
    callRuntime(builder, offsetof(ConcurrencyFrame, startCopy),
                {builder.getInt32(site), clock.stamp(builder), number, event, operand(LocalEnd), operand(GlobalEnd),
                 operand(Count), operand(ElementBytes), operand(Stride)});
  }
  for (CallInst* wait : callsOf(function, awaitName)) {
    builder.SetInsertPoint(wait);
    buildIf(builder, isFirstItem());
    callRuntime(builder, offsetof(ConcurrencyFrame, awaitCopies), {wait->getArgOperand(0)});
  }
  for (Instruction* end : map_to_vector(function, [](BasicBlock& block) { return block.getTerminator(); })) {
    if (!isa<ReturnInst>(end))
      continue;
    builder.SetInsertPoint(end);
    buildIf(builder, builder.CreateAnd(isFirstItem(), hasStarted()));
    callRuntime(builder, offsetof(ConcurrencyFrame, leaveCopies), {});
  }

  for (const SharedAccess* use : uses) {
    builder.SetInsertPoint(use->instruction);
    const unsigned site = kernel.addSite({.writes = use->writes, .accessBytes = use->bytes}, *use->instruction);
    Value* field = fieldAddress(builder, loadConcurrencyFrame(builder), offsetof(ConcurrencyFrame, pendingCopies));
    LoadInst* pending = builder.CreateLoad(word, field, /*isVolatile=*/true);
    pending->setNoSanitizeMetadata();
    Value* mayMeet = builder.CreateAnd(builder.CreateIsNotNull(pending), hasStarted());
    buildIf(builder, use->allowed ? builder.CreateLogicalAnd(mayMeet, use->allowed) : mayMeet);
    callRuntime(builder, offsetof(ConcurrencyFrame, useDuringCopy),
                {builder.getInt32(site), use->address, clock.stamp(builder), builder.CreateLoad(word, started)})
        ->addFnAttr(Attribute::Cold);
  }
}

void removeCopyMarks(Function& function) {
  for (const StringRef name : {endName, beginName, awaitName})
    for (CallInst* call : callsOf(function, name))
      replaceAndErase(call, call->use_empty() ? nullptr : ConstantInt::get(call->getType(), 1));
}

} // namespace clarify::compiler

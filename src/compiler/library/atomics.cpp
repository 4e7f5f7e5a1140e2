/// The atomics of OpenCL C 1.x and of C11, and fences. Each is one LLVM instruction with OpenCL's order and scope. An
/// order or scope that is not a constant at the call is taken to be the strongest.
#include "compiler/library/expansions.hpp"
#include "compiler/library/library.hpp"

#include <llvm/ADT/StringSwitch.h>

namespace clarify::compiler {
namespace {

using llvm::AtomicOrdering;
using llvm::AtomicRMWInst;
using llvm::StringRef;
using llvm::Value;

/// The values of Clang's `memory_scope`.
enum Scope : unsigned { WorkGroup = 1, Device = 2, AllDevices = 3 };

/// "atomic_fetch_add_explicit" gives "fetch_add", and "atom_add" gives "add".
StringRef operationOf(StringRef name) {
  name.consume_back("_explicit");
  return name.split('_').second;
}

bool isLegacy(StringRef name) {
  return llvm::is_contained({"add", "sub", "xchg", "inc", "dec", "cmpxchg", "min", "max", "and", "or", "xor"},
                            operationOf(name));
}

/// The `nth` argument whose type is the enumeration `type`, if there is one.
Value* findArgument(const BuiltInCall& call, StringRef type, unsigned nth = 0) {
  for (const auto [index, parameter] : llvm::enumerate(call.signature.parameters))
    if (parameter.element == type && nth-- == 0)
      return call.argument(index);
  return nullptr;
}

AtomicOrdering orderOf(const BuiltInCall& call, unsigned nth = 0) {
  if (isLegacy(call.signature.name))
    return AtomicOrdering::Monotonic;
  const auto* order = llvm::dyn_cast_or_null<llvm::ConstantInt>(findArgument(call, "memory_order", nth));
  switch (order ? order->getZExtValue() : __ATOMIC_SEQ_CST) {
  case __ATOMIC_RELAXED: return AtomicOrdering::Monotonic;
  case __ATOMIC_ACQUIRE: return AtomicOrdering::Acquire;
  case __ATOMIC_RELEASE: return AtomicOrdering::Release;
  case __ATOMIC_ACQ_REL: return AtomicOrdering::AcquireRelease;
  default: return AtomicOrdering::SequentiallyConsistent;
  }
}

/// LLVM refuses a load that releases and a store that acquires, so only the half that applies is kept.
AtomicOrdering halfOf(AtomicOrdering order, AtomicOrdering half) {
  if (order == AtomicOrdering::SequentiallyConsistent)
    return order;
  return llvm::isAtLeastOrStrongerThan(order, half) ? half : AtomicOrdering::Monotonic;
}

llvm::SyncScope::ID scopeOf(const BuiltInCall& call, Scope otherwise = Device) {
  std::uint64_t scope = otherwise;
  if (Value* argument = findArgument(call, "memory_scope")) {
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(argument);
    scope = constant && constant->getZExtValue() < syncScopeNames.size() ? constant->getZExtValue() : AllDevices;
  }
  return call.instruction.getContext().getOrInsertSyncScopeID(syncScopeNames[scope]);
}

/// Atomics on floating-point values only move their bits.
Value* asInteger(llvm::IRBuilder<>& builder, Value* value) {
  return builder.CreateBitCast(value, builder.getIntNTy(value->getType()->getScalarSizeInBits()));
}

Value* readModifyWrite(BuiltInCall& call, AtomicRMWInst::BinOp operation, Value* operand) {
  return call.builder.CreateAtomicRMW(operation, call.argument(0), operand, {}, orderOf(call), scopeOf(call));
}

template <AtomicRMWInst::BinOp Signed, AtomicRMWInst::BinOp Unsigned = Signed> Value* expandFetch(BuiltInCall& call) {
  Value* old = readModifyWrite(call, call.signature.parameters[0].isSigned() ? Signed : Unsigned,
                               asInteger(call.builder, call.argument(1)));
  return call.builder.CreateBitCast(old, call.resultType());
}

template <AtomicRMWInst::BinOp Operation> Value* expandStep(BuiltInCall& call) {
  return readModifyWrite(call, Operation, llvm::ConstantInt::get(call.resultType(), 1));
}

Value* expandTestAndSet(BuiltInCall& call) {
  return call.builder.CreateIsNotNull(readModifyWrite(call, AtomicRMWInst::Xchg, call.builder.getInt32(1)));
}

Value* compareExchange(BuiltInCall& call, Value* expected, Value* desired) {
  return call.builder.CreateAtomicCmpXchg(call.argument(0), expected, desired, {}, orderOf(call),
                                          halfOf(orderOf(call, 1), AtomicOrdering::Acquire), scopeOf(call));
}

Value* expandLegacyCompareExchange(BuiltInCall& call) {
  return call.builder.CreateExtractValue(compareExchange(call, call.argument(1), call.argument(2)), 0);
}

/// `*expected` is written only on failure: after a success another work-item may already own it.
Value* expandCompareExchange(BuiltInCall& call) {
  llvm::IRBuilder<>& builder = call.builder;
  Value* desired = asInteger(builder, call.argument(2));
  Value* outcome = compareExchange(call, builder.CreateLoad(desired->getType(), call.argument(1)), desired);
  Value* found = builder.CreateExtractValue(outcome, 0);
  Value* succeeded = builder.CreateExtractValue(outcome, 1);

  llvm::BasicBlock* before = builder.GetInsertBlock();
  llvm::BasicBlock* after = before->splitBasicBlock(&call.instruction, "exchanged");
  llvm::BasicBlock* failure = llvm::BasicBlock::Create(builder.getContext(), "differed", after->getParent(), after);
  before->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(before);
  builder.CreateCondBr(succeeded, after, failure);
  builder.SetInsertPoint(failure);
  builder.CreateStore(found, call.argument(1));
  builder.CreateBr(after);
  return succeeded;
}

Value* expandLoad(BuiltInCall& call) {
  llvm::LoadInst* load =
      call.builder.CreateLoad(call.builder.getIntNTy(call.resultType()->getScalarSizeInBits()), call.argument(0));
  load->setAtomic(halfOf(orderOf(call), AtomicOrdering::Acquire), scopeOf(call));
  return call.builder.CreateBitCast(load, call.resultType());
}

Value* store(BuiltInCall& call, Value* value) {
  llvm::StoreInst* store = call.builder.CreateStore(asInteger(call.builder, value), call.argument(0));
  store->setAtomic(halfOf(orderOf(call), AtomicOrdering::Release), scopeOf(call));
  return store;
}

Value* fence(BuiltInCall& call, AtomicOrdering order) {
  if (order == AtomicOrdering::Monotonic)
    return nullptr;
  constexpr unsigned everyAddressSpace = 7;
  auto* flags = llvm::dyn_cast<llvm::ConstantInt>(call.argument(0));
  llvm::Metadata* value = llvm::ConstantAsMetadata::get(flags ? flags : call.builder.getInt32(everyAddressSpace));
  llvm::FenceInst* fence = call.builder.CreateFence(order, scopeOf(call, WorkGroup));
  fence->setMetadata(fenceFlagsMetadata, llvm::MDNode::get(fence->getContext(), value));
  if (!findArgument(call, "memory_scope"))
    fence->setMetadata(legacyFenceMetadata, llvm::MDNode::get(fence->getContext(), {}));
  return fence;
}

} // namespace

Expansion findAtomic(StringRef name) {
  if (!name.starts_with("atomic_") && !name.starts_with("atom_"))
    return llvm::StringSwitch<Expansion>(name)
        .Case("mem_fence", [](BuiltInCall& call) { return fence(call, AtomicOrdering::AcquireRelease); })
        .Case("read_mem_fence", [](BuiltInCall& call) { return fence(call, AtomicOrdering::Acquire); })
        .Case("write_mem_fence", [](BuiltInCall& call) { return fence(call, AtomicOrdering::Release); })
        .Default(nullptr);

  return llvm::StringSwitch<Expansion>(operationOf(name))
      .Cases({"add", "fetch_add"}, expandFetch<AtomicRMWInst::Add>)
      .Cases({"sub", "fetch_sub"}, expandFetch<AtomicRMWInst::Sub>)
      .Cases({"and", "fetch_and"}, expandFetch<AtomicRMWInst::And>)
      .Cases({"or", "fetch_or"}, expandFetch<AtomicRMWInst::Or>)
      .Cases({"xor", "fetch_xor"}, expandFetch<AtomicRMWInst::Xor>)
      .Cases({"min", "fetch_min"}, expandFetch<AtomicRMWInst::Min, AtomicRMWInst::UMin>)
      .Cases({"max", "fetch_max"}, expandFetch<AtomicRMWInst::Max, AtomicRMWInst::UMax>)
      .Cases({"xchg", "exchange"}, expandFetch<AtomicRMWInst::Xchg>)
      .Case("inc", expandStep<AtomicRMWInst::Add>)
      .Case("dec", expandStep<AtomicRMWInst::Sub>)
      .Case("cmpxchg", expandLegacyCompareExchange)
      .Cases({"compare_exchange_strong", "compare_exchange_weak"}, expandCompareExchange)
      .Case("flag_test_and_set", expandTestAndSet)
      .Case("flag_clear", [](BuiltInCall& call) { return store(call, call.builder.getInt32(0)); })
      .Case("load", expandLoad)
      .Case("store", [](BuiltInCall& call) { return store(call, call.argument(1)); })
      .Case("init",
            [](BuiltInCall& call) -> Value* { return call.builder.CreateStore(call.argument(1), call.argument(0)); })
      .Case("work_item_fence", [](BuiltInCall& call) { return fence(call, orderOf(call)); })
      .Default(nullptr);
}

} // namespace clarify::compiler

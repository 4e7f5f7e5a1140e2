#include "compiler/checks/concurrency/clock.hpp"

#include "compiler/checks/concurrency/frame.hpp"
#include "compiler/marker_calls.hpp"
#include "compiler/primitives.hpp"
#include "support/volume.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr StringLiteral markName = "clarify_barrier_mark";

Value* read(IRBuilderBase& builder, AllocaInst* variable) { return builder.CreateLoad(builder.getInt64Ty(), variable); }

} // namespace

void markBarriers(Function& function) {
  for (const bool ofSubGroup : {false, true})
    for (CallInst* barrier : callsOf(function, ofSubGroup ? "__clarify_sub_group_barrier" : "__clarify_barrier")) {
      IRBuilder<> builder(barrier->getNextNode());
      Value* scope = ofSubGroup ? builder.getInt64(0) : barrier->getArgOperand(1);
      callMarker(builder, markName, {builder.getInt1(ofSubGroup), barrier->getArgOperand(0), scope});
    }
}

SmallVector<BarrierMark> findBarrierMarks(Function& function) {
  constexpr std::uint64_t deviceScope = 2;
  constexpr std::uint64_t allDevicesScope = 3;
  const auto operand = [](CallInst& call, unsigned index, std::uint64_t otherwise) {
    return isa<ConstantInt>(call.getArgOperand(index)) ? constantOperand(call, index) : otherwise;
  };
  SmallVector<BarrierMark> marks;
  const Function* marker = function.getParent()->getFunction(markName);
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function))
    for (Instruction& instruction : *block)
      if (auto* call = dyn_cast<CallInst>(&instruction); call && call->getCalledOperand() == marker)
        marks.push_back({call, operand(*call, 0, 0) != 0,
                         static_cast<unsigned>(operand(*call, 1, LocalFence | GlobalFence | ImageFence)),
                         is_contained({deviceScope, allDevicesScope}, operand(*call, 2, deviceScope))});
  return marks;
}

void Clock::identify(IRBuilderBase& builder) {
  const Tiling& tiling = kernel_.code.tiling;
  const auto widened = [&](Value* id) { return builder.CreateZExt(id, builder.getInt64Ty()); };
  const auto frameField = [&](std::uint64_t offsetBytes, unsigned d) {
    return loadField(builder, kernel_.input(Input::Frame), offsetBytes + d * 8, builder.getInt64Ty());
  };
  const auto append = [&](Value*& linear, Value* size, Value* id) {
    linear = linear ? builder.CreateAdd(builder.CreateMul(linear, size), widened(id)) : widened(id);
  };

  Value* unit = nullptr;
  for (unsigned d = kernel_.launch.dimensions; d-- > 0;) {
    Value* item = callPrimitive(builder, Primitive::Item, kernel_.idType(builder.getContext()), {builder.getInt32(d)});
    if (tiling.kind == Tiling::Kind::Gangs) {
      append(unit, frameField(offsetof(LaunchFrame, globalSize), d), item);
      continue;
    }
    append(unit, frameField(offsetof(LaunchFrame, groupCount), d), kernel_.input(Input::Group, d));
    if (tiling.items[d] > 1)
      append(item_, builder.getInt64(tiling.items[d]), item);
  }
  item_ = item_ ? item_ : builder.getInt64(0);

  // A constant step keeps the stamps of a gang strided. See Stamps::Stamps for when it is this one.
  Value* step = tiling.kind == Tiling::Kind::Gangs && !kernel_.code.concurrency.synchronizes
                    ? builder.getInt64(std::uint64_t{1} << record::stampShift)
                    : loadStampField(builder, offsetof(StampLayout, unitStep));
  unitStart_ =
      builder.CreateAdd(loadStampField(builder, offsetof(StampLayout, firstUnit)), builder.CreateMul(unit, step));
}

void Clock::start() {
  if (unitStart_)
    return;
  ConcurrencyPlan& plan = kernel_.code.concurrency;
  plan.usesFrame = true;
  IRBuilder<> builder(&kernel_.function->getEntryBlock().front());
  builder.SetCurrentDebugLocation({});
  identify(builder);
  for (AllocaInst** counter : {&epoch_, &subEpoch_, &tick_})
    builder.CreateStore(builder.getInt64(0), *counter = createVariable(builder, builder.getInt64Ty()));

  for (const BarrierMark& barrier : barriers_) {
    builder.SetInsertPoint(barrier.place);
    if (!barrier.ofSubGroup) {
      plan.countsEpochs = true;
      advance(builder, epoch_, offsetof(StampLayout, epoch));
      builder.CreateStore(builder.getInt64(0), subEpoch_);
      builder.CreateStore(builder.getInt64(0), tick_);
    } else if (barrier.flags != 0) {
      plan.countsSubEpochs = true;
      advance(builder, subEpoch_, offsetof(StampLayout, subEpoch));
    }
  }
}

void Clock::advance(IRBuilderBase& builder, AllocaInst* counter, std::uint64_t layoutOffsetBytes) {
  Value* step = loadStampField(builder, layoutOffsetBytes + offsetof(StampLayout::Counter, step));
  Value* mask = loadStampField(builder, layoutOffsetBytes + offsetof(StampLayout::Counter, mask));
  Value* next = builder.CreateAdd(read(builder, counter), step);
  builder.CreateStore(builder.CreateBinaryIntrinsic(Intrinsic::umin, next, mask), counter);
}

void Clock::tick(IRBuilderBase& builder) {
  start();
  advance(builder, tick_, offsetof(StampLayout, tick));
}

Value* Clock::localLinearId() {
  start();
  return item_;
}

Value* Clock::unitStart() {
  start();
  return unitStart_;
}

Value* Clock::epochStart(IRBuilderBase& builder) {
  start();
  return builder.CreateAdd(unitStart_, read(builder, epoch_));
}

Value* Clock::stampOf(IRBuilderBase& builder, Value* item) {
  Value* moment = builder.CreateAdd(epochStart(builder), read(builder, subEpoch_));
  moment = builder.CreateAdd(moment, read(builder, tick_));
  return builder.CreateAdd(moment, builder.CreateShl(item, record::stampShift));
}

Value* Clock::stamp(IRBuilderBase& builder) { return stampOf(builder, localLinearId()); }

Value* Clock::neighbourStamp(IRBuilderBase& builder) {
  const Size3& items = kernel_.code.tiling.items;
  Value* next = builder.CreateAdd(localLinearId(), builder.getInt64(1));
  return stampOf(builder, builder.CreateURem(next, builder.getInt64(volume(items))));
}

Value* Clock::lastFence(IRBuilderBase& builder, unsigned flags, bool ofSubGroup) {
  start();
  const auto isOfKind = [&](const BarrierMark& barrier) { return barrier.ofSubGroup == ofSubGroup; };
  // The same value as the epoch's lets the inline test fold.
  if (!ofSubGroup &&
      all_of(barriers_, [&](const BarrierMark& each) { return !isOfKind(each) || (each.flags & flags); }))
    return epochStart(builder);

  AllocaInst*& variable = lastFences_[{flags, ofSubGroup}];
  if (!variable) {
    variable = createVariable(builder, builder.getInt64Ty());
    IRBuilder<> other(variable->getNextNode());
    other.CreateStore(other.getInt64(0), variable);
    for (const BarrierMark& barrier : make_filter_range(barriers_, isOfKind)) {
      if (!(barrier.flags & flags))
        continue;
      other.SetInsertPoint(barrier.place);
      other.CreateStore(other.CreateAdd(read(other, epoch_), read(other, subEpoch_)), variable);
    }
  }
  return builder.CreateAdd(unitStart_, read(builder, variable));
}

Value* Clock::fenced(IRBuilderBase& builder, unsigned flags) { return lastFence(builder, flags, false); }
Value* Clock::subFenced(IRBuilderBase& builder, unsigned flags) { return lastFence(builder, flags, true); }

} // namespace clarify::compiler

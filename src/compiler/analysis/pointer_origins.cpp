#include "compiler/analysis/pointer_origins.hpp"

#include "compiler/primitives.hpp"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

/// The one pointer that `pointer` is derived from, or null.
Value* derivedFrom(Value* pointer) {
  if (isa<GEPOperator, AddrSpaceCastOperator, FreezeInst>(pointer) || primitiveOf(pointer) == Primitive::Guard)
    return cast<User>(pointer)->getOperand(0);
  return nullptr;
}

Value* stripDerivation(Value* pointer) {
  while (Value* source = derivedFrom(pointer))
    pointer = source;
  return pointer;
}

} // namespace

ArrayRef<Value*> PointerOrigins::roots(Value* pointer) {
  pointer = stripDerivation(pointer);
  const auto [entry, isNew] = roots_.try_emplace(pointer);
  if (!isNew)
    return entry->second;

  SmallPtrSet<Value*, 8> seen;
  SmallVector<Value*> pending{pointer};
  while (!pending.empty()) {
    Value* next = stripDerivation(pending.pop_back_val());
    if (!seen.insert(next).second)
      continue;
    if (auto* phi = dyn_cast<PHINode>(next))
      append_range(pending, phi->incoming_values());
    else if (auto* select = dyn_cast<SelectInst>(next))
      pending.append({select->getTrueValue(), select->getFalseValue()});
    else
      entry->second.push_back(next);
  }
  return entry->second;
}

Value* PointerOrigins::onlyRoot(Value* pointer) {
  const ArrayRef<Value*> all = roots(pointer);
  return all.size() == 1 ? all.front() : nullptr;
}

PointerCompanion PointerCompanion::offsets(Function& function) {
  Constant* zero = ConstantInt::get(Type::getInt64Ty(function.getContext()), 0);
  const Step step = [](IRBuilder<>& builder, User* derived, Value* offset) {
    if (!isa<GEPOperator>(derived))
      return offset;
    Value* added = emitGEPOffset(&builder, builder.GetInsertBlock()->getDataLayout(), derived, /*NoAssumptions=*/true);
    return offset == builder.getInt64(0) ? added : builder.CreateAdd(offset, added);
  };
  return {function, zero->getType(), [zero](Value*) { return zero; }, step};
}

Value* PointerCompanion::of(Value* pointer) {
  if (Value* known = built_.lookup(pointer))
    return known;
  Value* companion = build(pointer);
  return built_[pointer] = companion;
}

Value* PointerCompanion::build(Value* pointer) {
  auto* instruction = dyn_cast<Instruction>(pointer);
  IRBuilder<> builder(instruction ? instruction : &function_.getEntryBlock().front());

  if (auto* phi = dyn_cast<PHINode>(pointer)) {
    PHINode* companion = builder.CreatePHI(type_, phi->getNumIncomingValues());
    built_[pointer] = companion;
    for (const Use& incoming : phi->incoming_values())
      companion->addIncoming(of(incoming), phi->getIncomingBlock(incoming));
    return companion;
  }
  if (auto* select = dyn_cast<SelectInst>(pointer)) {
    Value* ifTrue = of(select->getTrueValue());
    return builder.CreateSelect(select->getCondition(), ifTrue, of(select->getFalseValue()));
  }
  Value* source = derivedFrom(pointer);
  if (!source)
    return start_(pointer);
  Value* companion = of(source);
  // A cycle through a phi comes back to this pointer before it is built.
  if (Value* known = built_.lookup(pointer))
    return known;
  return step_ ? step_(builder, cast<User>(pointer), companion) : companion;
}

} // namespace clarify::compiler

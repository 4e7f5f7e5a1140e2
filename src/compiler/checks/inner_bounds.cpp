#include "compiler/checks/inner_bounds.hpp"

#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/checks/memory_objects.hpp"
#include "compiler/checks/source_notes.hpp"
#include "compiler/primitives.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

/// Puts one more test in the way of the access that `pending` guards.
void addTest(Kernel& kernel, CallInst& pending, Site site, Value* value, std::uint64_t limit, Value* detail) {
  IRBuilder<> builder(pending.getNextNode());
  const Site& access = kernel.code.sites[constantOperand(pending, 0)];
  site.place = access.place;
  site.callers = access.callers;
  site.writes = access.writes;
  site.accessBytes = access.accessBytes;
  kernel.code.sites.push_back(std::move(site));
  Value* passed =
      callPrimitive(builder, Primitive::Test, builder.getInt1Ty(),
                    {builder.getInt32(kernel.code.sites.size() - 1), value, builder.getInt64(limit), detail});
  Value* both = builder.CreateAnd(&pending, passed);
  pending.replaceUsesWithIf(both, [&](Use& use) { return use.getUser() != both; });
}

/// Whether Clang made `pointer` from the name of an array that is part of a larger object.
bool decaysInnerArray(Value* pointer) {
  auto* decay = dyn_cast<GetElementPtrInst>(pointer);
  if (!decay || !decay->getName().starts_with("arraydecay") || !decay->getSourceElementType()->isArrayTy() ||
      decay->getSourceElementType()->getArrayNumElements() <= 1)
    return false;
  auto* outer = dyn_cast<GetElementPtrInst>(decay->getPointerOperand());
  return outer && outer->getNumIndices() > 1 &&
         (outer->getSourceElementType()->isStructTy() || !outer->hasAllZeroIndices());
}

/// The one inner array that `pointer` comes from by steps of whole elements, or null.
GetElementPtrInst* innerArrayOf(Value* pointer) {
  SmallSetVector<Value*, 8> steps;
  steps.insert(pointer);
  GetElementPtrInst* array = nullptr;
  Type* element = nullptr;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    auto* step = dyn_cast<GetElementPtrInst>(steps[i]);
    if (decaysInnerArray(steps[i])) {
      if (std::exchange(array, step))
        return nullptr;
      continue;
    }
    if (step ? step->getNumIndices() != 1 || (element && element != step->getSourceElementType())
             : !isa<AddrSpaceCastInst, PHINode, SelectInst>(steps[i]))
      return nullptr;
    element = step ? step->getSourceElementType() : element;
    for (Value* operand : cast<User>(steps[i])->operands())
      if (operand->getType()->isPointerTy())
        steps.insert(operand);
  }
  return array && element == array->getResultElementType() ? array : nullptr;
}

void boundByInnerArrays(Kernel& kernel, ArrayRef<CallInst*> pendingTests) {
  Constant* zero = ConstantInt::get(Type::getInt64Ty(kernel.function->getContext()), 0);
  const PointerCompanion::Step step = [](IRBuilder<>& builder, User* derived, Value* index) -> Value* {
    if (!isa<GetElementPtrInst>(derived))
      return index;
    if (derived->getNumOperands() != 2)
      return builder.getInt64(0);
    Value* added = builder.CreateSExtOrTrunc(derived->getOperand(1), builder.getInt64Ty());
    return index == builder.getInt64(0) ? added : builder.CreateAdd(index, added);
  };
  PointerCompanion indices(*kernel.function, zero->getType(), [&](Value*) { return zero; }, step);

  // Built-ins are often given one row in order to copy several.
  DenseSet<Value*> usersOwn;
  for (const MemoryUse& use : findMemoryUses(*kernel.function))
    if (isInSource(*use.instruction))
      usersOwn.insert(use.address);

  for (CallInst* pending : pendingTests) {
    Value* pointer = pending->getArgOperand(1);
    const GetElementPtrInst* array = usersOwn.contains(pointer) ? innerArrayOf(pointer) : nullptr;
    if (!array || kernel.code.sites[constantOperand(*pending, 0)].accessBytes >
                      pending->getDataLayout().getTypeAllocSize(array->getResultElementType()))
      continue;
    const std::uint64_t length = array->getSourceElementType()->getArrayNumElements();
    Value* index = indices.of(pointer);
    if (auto* known = dyn_cast<ConstantInt>(index); !known || known->getValue().uge(length))
      addTest(kernel, *pending, {.kind = Site::Kind::ArrayIndex, .length = length, .subscripts = 1}, index, length,
              zero);
  }
}

/// Where a private variable may be alive.
class Lifetime {
public:
  explicit Lifetime(AllocaInst& variable) {
    for (User* user : variable.users())
      if (auto* marker = dyn_cast<LifetimeIntrinsic>(user))
        markers_[marker->getParent()].push_back(marker);
    SmallVector<BasicBlock*> pending;
    for (BasicBlock* block : make_first_range(markers_))
      if (covers(*block->getTerminator()))
        pending.push_back(block);
    while (!pending.empty())
      for (BasicBlock* next : successors(pending.pop_back_val()))
        if (entered_.insert(next).second && !markers_.contains(next))
          pending.push_back(next);
  }

  bool covers(const Instruction& instruction) const {
    const LifetimeIntrinsic* last = nullptr;
    for (const LifetimeIntrinsic* marker : markers_.lookup(instruction.getParent()))
      if (marker->comesBefore(&instruction) && (!last || last->comesBefore(marker)))
        last = marker;
    return last ? last->getIntrinsicID() == Intrinsic::lifetime_start
                : markers_.empty() || entered_.contains(instruction.getParent());
  }

private:
  DenseMap<BasicBlock*, SmallVector<LifetimeIntrinsic*, 2>> markers_;
  SmallPtrSet<const BasicBlock*, 8> entered_;
};

void boundByLifetimes(Kernel& kernel, ArrayRef<CallInst*> pendingTests) {
  MemoryObjects objects(kernel);
  PointerOrigins origins;
  DenseMap<AllocaInst*, Lifetime> lifetimes;
  Type* integer = Type::getInt64Ty(kernel.function->getContext());
  for (CallInst* pending : pendingTests) {
    const auto isDead = [&](Value* root) {
      auto* variable = dyn_cast<AllocaInst>(root);
      return variable && !lifetimes.try_emplace(variable, *variable).first->second.covers(*pending);
    };
    Value* pointer = pending->getArgOperand(1);
    if (none_of(origins.roots(pointer), isDead))
      continue;
    Value* dead = PointerCompanion(*kernel.function, integer, [&](Value* root) {
                    return ConstantInt::get(integer, isDead(root) ? objects.indexOf(root) : 0);
                  }).of(pointer);
    addTest(kernel, *pending, {.kind = Site::Kind::Dangling}, dead, 1, dead);
  }
}

} // namespace

void narrowBounds(Kernel& kernel) {
  const SmallVector<CallInst*> pendingTests = findCalls(*kernel.function, Primitive::PendingTest);
  boundByInnerArrays(kernel, pendingTests);
  boundByLifetimes(kernel, pendingTests);
}

} // namespace clarify::compiler

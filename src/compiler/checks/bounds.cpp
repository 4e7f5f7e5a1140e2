#include "compiler/checks/bounds.hpp"

#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/checks/memory_objects.hpp"
#include "compiler/checks/source_notes.hpp"
#include "compiler/primitives.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/TargetFolder.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

Value* test(IRBuilderBase& builder, Value* site, Value* value, Value* limit, Value* detail) {
  return callPrimitive(builder, Primitive::Test, builder.getInt1Ty(), {site, value, limit, detail});
}

bool isZero(const Value* value) { return isa<Constant>(value) && cast<Constant>(value)->isNullValue(); }

/// The subscripts of an expression such as `state.tile[y][x]`, outermost array first.
struct Subscripts {
  struct Index {
    Value* value;
    std::uint64_t length;
  };
  SmallVector<Index> indices;
  Value* base = nullptr;
  bool coverAccess = true; ///< They alone keep the access inside `base`, a variable.
};

/// The type of what `pointer` points to, where the IR tells.
Type* pointeeType(Value* pointer) {
  if (auto* variable = dyn_cast<AllocaInst>(pointer))
    return variable->getAllocatedType();
  if (auto* variable = dyn_cast<GlobalVariable>(pointer))
    return variable->getValueType();
  auto* step = dyn_cast<GEPOperator>(pointer);
  return step ? step->getResultElementType() : nullptr;
}

/// Whether `step` indexes the first row of an array of rows. Clang folds away a zero subscript of a global.
bool indexesFirstRow(GEPOperator& step) {
  Value* row = step.getPointerOperand();
  if (auto* outer = dyn_cast<GEPOperator>(row))
    return outer->getSourceElementType()->isArrayTy() && outer->hasAllZeroIndices();
  for (Type* type = pointeeType(row); type && type->isArrayTy(); type = type->getArrayElementType())
    if (type->getArrayElementType() == step.getSourceElementType())
      return true;
  return false;
}

Subscripts findSubscripts(Value* pointer, std::uint64_t accessBytes, const DataLayout& layout) {
  Subscripts found;
  const auto fits = [&](std::uint64_t bytes, Value* within) {
    Type* type = pointeeType(within);
    return type && type->isSized() && bytes <= layout.getTypeAllocSize(type);
  };
  while (isa<AddrSpaceCastOperator>(pointer))
    pointer = cast<User>(pointer)->getOperand(0);
  found.coverAccess = fits(accessBytes, pointer);

  while (auto* step = dyn_cast<GEPOperator>(pointer)) {
    if (step->getNumIndices() < 2 || !isZero(step->getOperand(1))) {
      found.coverAccess = false; // Pointer arithmetic: what lies beneath it is no longer an array.
      break;
    }
    auto* insertAt = found.indices.begin();
    Type* outer = step->getSourceElementType();
    for (const Use& index : drop_begin(step->indices())) {
      // An array of at most one element is the old way to end a struct with an open array.
      if (outer->isArrayTy() && outer->getArrayNumElements() > 1 && !indexesFirstRow(*step))
        insertAt = std::next(found.indices.insert(insertAt, {index, outer->getArrayNumElements()}));
      else if (!outer->isStructTy() && !isZero(index))
        found.coverAccess = false;
      outer = GetElementPtrInst::getTypeAtIndex(outer, index);
    }
    pointer = step->getPointerOperand();
    found.coverAccess &= fits(layout.getTypeAllocSize(step->getSourceElementType()), pointer);
  }
  found.base = pointer;
  found.coverAccess &= isa<AllocaInst, GlobalVariable>(pointer);
  return found;
}

void guardAccess(Kernel& kernel, MemoryObjects& objects, Instruction& access, Use& pointer, std::uint64_t accessBytes,
                 bool writes) {
  if (objects.isTrusted(pointer->stripInBoundsOffsets()) || access.hasMetadata(LLVMContext::MD_invariant_load))
    return;
  const Subscripts subscripts = findSubscripts(pointer, accessBytes, access.getDataLayout());
  if (objects.isTrusted(subscripts.base))
    return;

  // A subscript's place is the array's name, whereas a store's is the `=`.
  const auto* step = dyn_cast<GetElementPtrInst>(pointer.get());
  const bool inSameExpression = step && step->getDebugLoc() && access.getDebugLoc() &&
                                step->getDebugLoc()->getInlinedAt() == access.getDebugLoc()->getInlinedAt();
  const Instruction& place = inSameExpression ? *cast<Instruction>(step) : access;

  IRBuilder<> builder(&access);
  Value* allowed = nullptr;
  const auto require = [&](Value* passed) { allowed = allowed ? builder.CreateAnd(allowed, passed) : passed; };
  Site site{.writes = writes, .accessBytes = accessBytes};
  for (const auto& [position, index] : enumerate(subscripts.indices)) {
    if (auto* known = dyn_cast<ConstantInt>(index.value); known && known->getValue().ult(index.length))
      continue;
    Site indexSite = site;
    indexSite.kind = Site::Kind::ArrayIndex;
    indexSite.length = index.length;
    indexSite.subscript = position;
    indexSite.subscripts = subscripts.indices.size();
    indexSite.object = objects.isKnown(subscripts.base) ? objects.indexOf(subscripts.base) : 0;
    require(test(builder, builder.getInt32(kernel.addSite(indexSite, place)),
                 builder.CreateSExtOrTrunc(index.value, builder.getInt64Ty()), builder.getInt64(index.length),
                 builder.getInt64(0)));
  }
  if (!subscripts.coverAccess)
    require(callPrimitive(builder, Primitive::PendingTest, builder.getInt1Ty(),
                          {builder.getInt32(kernel.addSite(site, place)), pointer}));
  pointer.set(applyGuard(builder, pointer, allowed));
}

/// For `v[i]` of a vector that is a value. A refused subscript counts as 0.
void guardComponent(Kernel& kernel, Instruction& access) {
  Use& subscript = access.getOperandUse(access.getNumOperands() - 1);
  if (isa<Constant>(subscript) || !isInSource(access))
    return;
  IRBuilder<> builder(&access);
  const Site site{.kind = Site::Kind::ArrayIndex,
                  .writes = isa<InsertElementInst>(access),
                  .length = cast<FixedVectorType>(access.getOperand(0)->getType())->getNumElements(),
                  .subscripts = 1};
  Value* passed = test(builder, builder.getInt32(kernel.addSite(site, access)),
                       builder.CreateSExtOrTrunc(subscript, builder.getInt64Ty()), builder.getInt64(site.length),
                       builder.getInt64(0));
  subscript = builder.CreateSelect(passed, subscript, Constant::getNullValue(subscript->getType()));
}

/// A pointer that is `root + index * scale + offset`, with the offset inside one element.
struct ElementAddress {
  Value* index;
  std::int64_t scaleBytes;
  std::int64_t offsetBytes;
};

std::optional<ElementAddress> asElement(Value* pointer, Value* root, std::uint64_t accessBytes,
                                        const DataLayout& layout) {
  SmallMapVector<Value*, APInt, 4> indices;
  APInt offset(64, 0);
  for (; pointer != root; pointer = cast<User>(pointer)->getOperand(0)) {
    auto* step = dyn_cast<GEPOperator>(pointer);
    if (!isa<AddrSpaceCastOperator>(pointer) && !(step && step->collectOffset(layout, 64, indices, offset)))
      return std::nullopt;
  }
  if (indices.size() != 1 || indices.front().second.sle(0) || offset.uge(indices.front().second) || accessBytes == 0)
    return std::nullopt;
  return ElementAddress{indices.front().first, indices.front().second.getSExtValue(), offset.getSExtValue()};
}

} // namespace

void guardAccesses(Kernel& kernel) {
  MemoryObjects objects(kernel);
  for (Instruction& instruction : instructions(*kernel.function)) {
    if (const Access access = accessOf(instruction)) {
      guardAccess(kernel, objects, instruction, *access.pointer, access.sizeBytes(), access.writes);
    } else if (isa<ExtractElementInst, InsertElementInst>(instruction)) {
      guardComponent(kernel, instruction);
    } else if (auto* copy = dyn_cast<MemIntrinsic>(&instruction)) {
      const std::uint64_t length = cast<ConstantInt>(copy->getLength())->getZExtValue();
      if (length == 0)
        continue;
      if (auto* transfer = dyn_cast<MemTransferInst>(copy))
        guardAccess(kernel, objects, instruction, transfer->getRawSourceUse(), length, false);
      guardAccess(kernel, objects, instruction, copy->getRawDestUse(), length, true);
    }
  }
}

bool resolveBoundsTests(Kernel& kernel) {
  Function& function = *kernel.function;
  MemoryObjects objects(kernel);
  PointerOrigins origins;
  PointerCompanion offsets = PointerCompanion::offsets(function);
  Type* integer = Type::getInt64Ty(function.getContext());
  PointerCompanion sizes(function, integer, [&](Value* root) { return objects.sizeOf(root); });
  PointerCompanion indices(function, integer,
                           [&](Value* root) { return ConstantInt::get(integer, objects.indexOf(root)); });

  bool someLeft = false;
  for (CallInst* pending : findCalls(function, Primitive::PendingTest)) {
    Value* pointer = pending->getArgOperand(1);
    const ArrayRef<Value*> roots = origins.roots(pointer);
    // A variable's limit must be a constant for its tests to fold.
    IRBuilder<TargetFolder> builder(function.getContext(), TargetFolder(function.getDataLayout()));
    builder.SetInsertPoint(pending);
    if (all_of(roots, [&](Value* root) { return objects.isTrusted(root); })) {
      replaceAndErase(pending, builder.getTrue());
      continue;
    }
    if (!all_of(roots, [&](Value* root) { return objects.isKnown(root); })) {
      someLeft = true;
      continue;
    }

    // Testing the index rather than the byte offset lets the test stay in 32 bits.
    Value* root = origins.onlyRoot(pointer);
    Site& site = kernel.code.sites[constantOperand(*pending, 0)];
    Value* value = nullptr;
    if (const auto element = asElement(pointer, root, site.accessBytes, function.getDataLayout())) {
      value = builder.CreateSExtOrTrunc(element->index, builder.getInt64Ty());
      site.scaleBytes = element->scaleBytes;
      site.offsetBytes = element->offsetBytes;
    } else {
      value = offsets.of(pointer);
    }
    Value* size = sizes.of(root ? root : pointer);
    Value* room =
        builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, builder.CreateAdd(size, builder.getInt64(site.scaleBytes)),
                                      builder.getInt64(site.offsetBytes + site.accessBytes));
    replaceAndErase(pending, test(builder, pending->getArgOperand(0), value,
                                  builder.CreateUDiv(room, builder.getInt64(site.scaleBytes)),
                                  indices.of(root ? root : pointer)));
  }
  return someLeft;
}

void resolveWildPointers(Kernel& kernel) {
  for (CallInst* pending : findCalls(*kernel.function, Primitive::PendingTest)) {
    Site& site = kernel.code.sites[constantOperand(*pending, 0)];
    site.kind = Site::Kind::WildPointer;
    IRBuilder<> builder(pending);
    Type* integer = builder.getInt64Ty();
    Value* worker = kernel.input(Input::Worker);
    Value* address = builder.CreatePtrToInt(pending->getArgOperand(1), integer);
    CallInst* inside =
        builder.CreateCall(FunctionType::get(builder.getInt8Ty(), {builder.getPtrTy(), integer, integer}, false),
                           loadField(builder, worker, offsetof(WorkerFrame, isInsideAnObject), builder.getPtrTy()),
                           {worker, address, builder.getInt64(site.accessBytes)});
    inside->setOnlyAccessesInaccessibleMemory();
    replaceAndErase(pending, test(builder, pending->getArgOperand(0), builder.getInt64(0),
                                  builder.CreateZExt(inside, integer), address));
  }
}

} // namespace clarify::compiler

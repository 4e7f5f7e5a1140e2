#include "compiler/prepare/expand_copies.hpp"

#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/primitives.hpp"
#include "compiler/type_parts.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr std::uint64_t mostUnrolledBytes = 256;

SmallVector<MemIntrinsic*> findCopies(Function& function) {
  SmallVector<MemIntrinsic*> copies;
  for (Instruction& instruction : instructions(function))
    if (auto* copy = dyn_cast<MemIntrinsic>(&instruction))
      copies.push_back(copy);
  return copies;
}

Value* pieceAddress(IRBuilder<>& builder, Value* pointer, Value* offset) {
  const auto [address, allowed] = splitGuard(pointer);
  return applyGuard(builder, builder.CreatePtrAdd(address, offset), allowed);
}

void copyPiece(IRBuilder<>& builder, MemIntrinsic& copy, Value* offset, Type* type) {
  const Align align(type->getScalarSizeInBits() / 8);
  Value* value = nullptr;
  if (auto* transfer = dyn_cast<MemTransferInst>(&copy)) {
    value = builder.CreateAlignedLoad(type, pieceAddress(builder, transfer->getRawSource(), offset), align);
  } else {
    Value* bytes = builder.CreateVectorSplat(type->getPrimitiveSizeInBits() / 8, cast<MemSetInst>(copy).getValue());
    value = builder.CreateBitCast(bytes, type);
  }
  builder.CreateAlignedStore(value, pieceAddress(builder, copy.getRawDest(), offset), align);
}

/// Copies `count` pieces, at least one, in front of `before`. A memmove to higher addresses goes backwards.
void copyInLoop(MemIntrinsic& copy, Instruction* before, Value* count, Type* type) {
  const auto [body, counter] = SplitBlockAndInsertSimpleForLoop(count, before->getIterator());
  IRBuilder<> builder(body);
  builder.SetCurrentDebugLocation(copy.getDebugLoc());
  Value* index = counter;
  if (auto* move = dyn_cast<MemMoveInst>(&copy)) {
    const auto integer = [&](Value* pointer) {
      return builder.CreatePtrToInt(splitGuard(pointer).address, builder.getInt64Ty());
    };
    Value* reversed = builder.CreateAdd(count, builder.CreateNot(index));
    index = builder.CreateSelect(builder.CreateICmpUGT(integer(move->getRawDest()), integer(move->getRawSource())),
                                 reversed, index);
  }
  copyPiece(builder, copy, builder.CreateMul(index, builder.getInt64(type->getPrimitiveSizeInBits() / 8)), type);
}

/// The size that private arrays are otherwise accessed in, so that the copy does not spoil their layout.
std::uint64_t elementBytes(MemIntrinsic& copy, std::uint64_t length, PointerOrigins& origins) {
  std::uint64_t natural = 4;
  std::uint64_t alignment = MinAlign(length, 8);
  const auto consider = [&](Value* pointer, MaybeAlign align) {
    alignment = std::min(alignment, align.valueOrOne().value());
    if (auto* variable = dyn_cast_or_null<AllocaInst>(origins.onlyRoot(pointer))) {
      Type* type = variable->getAllocatedType();
      while (type->getNumContainedTypes() > 0)
        type = type->getContainedType(0);
      natural = std::max<std::uint64_t>(natural, copy.getDataLayout().getTypeStoreSize(type));
    }
  };
  consider(copy.getRawDest(), copy.getDestAlign());
  if (auto* transfer = dyn_cast<MemTransferInst>(&copy))
    consider(transfer->getRawSource(), transfer->getSourceAlign());
  return std::min(natural, alignment);
}

void expandCopy(MemIntrinsic& copy, std::uint64_t length, std::uint64_t element) {
  IRBuilder<> builder(&copy);
  Type* scalar = builder.getIntNTy(element * 8);
  if (length > mostUnrolledBytes || isa<MemMoveInst>(copy)) {
    copyInLoop(copy, &copy, builder.getInt64(length / element), scalar);
    return;
  }
  for (std::uint64_t offset = 0; offset < length;) {
    const std::uint64_t left = (length - offset) / element;
    const std::uint64_t count = left == 3 ? 3 : std::min<std::uint64_t>(llvm::bit_floor(left), 16);
    copyPiece(builder, copy, builder.getInt64(offset), count == 1 ? scalar : FixedVectorType::get(scalar, count));
    offset += count * element;
  }
}

void splitAggregateAccess(const Access& access, SmallVectorImpl<Access>& pending) {
  IRBuilder<> builder(access.instruction);
  const DataLayout& layout = access.instruction->getDataLayout();
  auto* structType = dyn_cast<StructType>(access.type);
  Value* whole = access.writes ? access.instruction->getOperand(0) : PoisonValue::get(access.type);
  for (unsigned i = 0; i < memberCount(access.type); ++i) {
    Type* type = ExtractValueInst::getIndexedType(access.type, i);
    const std::uint64_t offset =
        structType ? layout.getStructLayout(structType)->getElementOffset(i) : layout.getTypeAllocSize(type) * i;
    Value* address = pieceAddress(builder, *access.pointer, builder.getInt64(offset));
    const Align align = commonAlignment(getLoadStoreAlignment(access.instruction), offset);
    if (access.writes) {
      pending.push_back(accessOf(*builder.CreateAlignedStore(builder.CreateExtractValue(whole, i), address, align)));
    } else {
      pending.push_back(accessOf(*builder.CreateAlignedLoad(type, address, align)));
      whole = builder.CreateInsertValue(whole, pending.back().instruction, i);
    }
  }
  replaceAndErase(access.instruction, access.writes ? nullptr : whole);
}

} // namespace

void expandVariableCopies(Function& function) {
  for (MemIntrinsic* copy : findCopies(function)) {
    if (isa<ConstantInt>(copy->getLength()))
      continue;
    IRBuilder<> builder(copy);
    Value* length = builder.CreateZExt(copy->getLength(), builder.getInt64Ty());
    copyInLoop(*copy, SplitBlockAndInsertIfThen(builder.CreateIsNotNull(length), copy->getIterator(), false), length,
               builder.getInt8Ty());
    copy->eraseFromParent();
  }
}

void expandCopy(Instruction& whole) {
  SmallVector<Access> members;
  auto* copy = dyn_cast<MemIntrinsic>(&whole);
  if (!copy)
    return splitAggregateAccess(accessOf(whole), members);
  PointerOrigins origins;
  if (const std::uint64_t length = cast<ConstantInt>(copy->getLength())->getZExtValue())
    expandCopy(*copy, length, elementBytes(*copy, length, origins));
  copy->eraseFromParent();
}

void expandCopies(Function& function) {
  for (MemIntrinsic* copy : findCopies(function))
    expandCopy(*copy);
  for (SmallVector<Access> pending = findAccesses(function); !pending.empty();)
    if (const Access access = pending.pop_back_val(); access.type->isAggregateType())
      splitAggregateAccess(access, pending);
}

} // namespace clarify::compiler

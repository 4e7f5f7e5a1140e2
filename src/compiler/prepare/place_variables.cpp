#include "compiler/prepare/place_variables.hpp"

#include "builtins/image_view.h"
#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/library/library.hpp"
#include "compiler/prepare/root_addresses.hpp"
#include "compiler/primitives.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr auto localSpace = static_cast<unsigned>(AddressSpace::Local);
constexpr std::uint64_t cacheLineBytes = 64;

void markLocalAtomics(Function& function) {
  PointerOrigins origins;
  for (const Access& access : findAccesses(function))
    if (access.instruction->isAtomic())
      setAtomicSyncScopeID(access.instruction, all_of(origins.roots(*access.pointer), isInLocalSpace)
                                                   ? SyncScope::SingleThread
                                                   : SyncScope::System);
}

/// The accesses to `variable`, if its address serves nothing else.
std::optional<SmallVector<Access>> plainAccesses(AllocaInst& variable) {
  SmallVector<Access> accesses;
  SmallVector<Use*> uses(make_pointer_range(variable.uses()));
  while (!uses.empty()) {
    Use* use = uses.pop_back_val();
    auto* user = cast<Instruction>(use->getUser());
    const Access access = accessOf(*user);
    if (access && access.pointer == use && !user->isAtomic() && access.type->getScalarSizeInBits() % 8 == 0)
      accesses.push_back(access);
    else if ((isa<GetElementPtrInst>(user) && use->get() == &variable) || primitiveOf(user) == Primitive::Guard)
      append_range(uses, make_pointer_range(user->uses()));
    else
      return std::nullopt;
  }
  return accesses;
}

/// Rewrites one access to an interleaved variable, as an access to each of its granules.
void interleave(const Access& access, Value* memory, Value* laneOffset, std::uint64_t granuleBytes, unsigned lanes,
                MDNode* tag) {
  IRBuilder<> builder(access.instruction);
  const DataLayout& layout = access.instruction->getDataLayout();
  const auto [address, allowed] = splitGuard(*access.pointer);
  auto* step = dyn_cast<GetElementPtrInst>(address);
  Value* offset = builder.CreateAdd(
      laneOffset, builder.CreateMul(step ? step->getOperand(1) : builder.getInt64(0), builder.getInt64(lanes)));

  const unsigned count = access.sizeBytes() / granuleBytes;
  Type* scalar = access.type->getScalarType();
  Type* granule = layout.getTypeStoreSize(scalar) == granuleBytes ? scalar : builder.getIntNTy(granuleBytes * 8);
  Type* granules = count == 1 ? granule : FixedVectorType::get(granule, count);
  Type* bits = access.type->isPointerTy() && count > 1 ? builder.getInt64Ty() : access.type;

  Value* whole = PoisonValue::get(granules);
  if (access.writes)
    whole = builder.CreateBitCast(builder.CreateBitOrPointerCast(access.instruction->getOperand(0), bits), granules);
  for (unsigned i = 0; i < count; ++i) {
    Value* place = builder.CreatePtrAdd(memory, builder.CreateAdd(offset, builder.getInt64(i * granuleBytes * lanes)));
    place = applyGuard(builder, place, allowed);
    Instruction* piece = nullptr;
    if (access.writes) {
      piece = builder.CreateStore(count == 1 ? whole : builder.CreateExtractElement(whole, i), place);
    } else {
      piece = builder.CreateLoad(granule, place);
      whole = count == 1 ? piece : builder.CreateInsertElement(whole, piece, i);
    }
    piece->setMetadata(LLVMContext::MD_tbaa, tag);
  }
  replaceAndErase(access.instruction,
                  access.writes ? nullptr
                                : builder.CreateBitOrPointerCast(builder.CreateBitCast(whole, bits), access.type));
}

void placePrivate(Kernel& kernel, AllocaInst& variable, IRBuilder<>& start, Value* lane, Value* row) {
  const GangShape gang = kernel.code.tiling.gang;
  const DataLayout& layout = variable.getDataLayout();
  const std::uint64_t size = alignTo(*variable.getAllocationSize(layout), variable.getAlign());
  const std::uint64_t first = alignTo(kernel.gangPrivateBytes, std::max(variable.getAlign().value(), cacheLineBytes));
  kernel.gangPrivateBytes = first + size * gang.width();
  const auto laneOffset = [&](std::uint64_t strideBytes) {
    Value* rowOffset = start.CreateAdd(start.CreateMul(row, start.getInt64(size * gang.lanes)), start.getInt64(first));
    return start.CreateAdd(rowOffset, start.CreateMul(lane, start.getInt64(strideBytes)));
  };

  Value* memory = kernel.input(Input::PrivateMemory);
  if (const auto accesses = gang.lanes > 1 ? plainAccesses(variable) : std::nullopt) {
    std::uint64_t granuleBytes = 8;
    for (const Access& access : *accesses)
      granuleBytes = MinAlign(MinAlign(granuleBytes, layout.getTypeStoreSize(access.type->getScalarType())),
                              getLoadStoreAlignment(access.instruction).value());
    Value* offset = laneOffset(granuleBytes);
    MDNode* tag = aliasTag(variable.getContext(), "interleaved " + Twine(first));
    for (const Access& access : *accesses)
      interleave(access, memory, offset, granuleBytes, gang.lanes, tag);
  }
  replaceAndErase(&variable, start.CreatePtrAdd(memory, laneOffset(size)));
}

} // namespace

void placeSharedVariables(Kernel& kernel) {
  Function& function = *kernel.function;
  markLocalAtomics(function);
  for (CallInst* pixels : findCalls(function, Primitive::ImageData)) {
    IRBuilder<> builder(pixels);
    Value* address = loadField(builder, pixels->getArgOperand(0), offsetof(ImageView, address), pixels->getType());
    cast<Instruction>(address)->setMetadata(objectStartMetadata, MDNode::get(function.getContext(), {}));
    replaceAndErase(pixels, address);
  }
  for (CallInst* shadow : findCalls(function, Primitive::ShadowData)) {
    IRBuilder<> start(&function.getEntryBlock().front());
    const std::uint64_t field = argumentOffsets(kernel.info)[constantOperand(*shadow, 0)] + constantOperand(*shadow, 1);
    Value* address = loadField(start, kernel.input(Input::Frame), field, shadow->getType());
    cast<Instruction>(address)->setMetadata(objectStartMetadata, MDNode::get(function.getContext(), {}));
    replaceAndErase(shadow, address);
  }
  for (GlobalVariable& variable : function.getParent()->globals()) {
    const bool isLocal = variable.getAddressSpace() == localSpace;
    if (!isLocal && !variable.hasAttribute(programDataOffsetAttribute))
      continue;
    convertUsersOfConstantsToInstructions({&variable}, &function);
    IRBuilder<> start(&function.getEntryBlock().front());
    Value* address = nullptr;
    if (isLocal) {
      const std::uint64_t size = function.getDataLayout().getTypeAllocSize(variable.getValueType());
      const std::uint64_t alignment = std::min(PowerOf2Ceil(size | 1), cacheLineBytes);
      const std::uint64_t offset =
          alignTo(kernel.code.localBytes, std::max(variable.getAlign().valueOrOne().value(), alignment));
      kernel.code.localBytes = offset + size;
      address = fieldAddress(start, kernel.input(Input::LocalMemory), offset);
    } else {
      std::uint64_t offset = 0;
      variable.getAttribute(programDataOffsetAttribute).getValueAsString().getAsInteger(10, offset);
      Value* data = loadField(start, kernel.input(Input::Frame), offsetof(LaunchFrame, programData), start.getPtrTy());
      address = fieldAddress(start, data, offset);
    }
    variable.replaceUsesWithIf(start.CreateAddrSpaceCast(address, variable.getType()),
                               [](Use& use) { return isa<Instruction>(use.getUser()); });
  }
}

void placePrivateVariables(Kernel& kernel) {
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : make_early_inc_range(instructions(*kernel.function))) {
    if (instruction.isLifetimeStartOrEnd())
      instruction.eraseFromParent();
    else if (auto* variable = dyn_cast<AllocaInst>(&instruction))
      variables.push_back(variable);
  }

  IRBuilder<> start(&kernel.function->getEntryBlock().front());
  Value* lane = callPrimitive(start, Primitive::Lane, start.getInt64Ty());
  Value* row = callPrimitive(start, Primitive::Row, start.getInt64Ty());
  start.SetInsertPoint(cast<Instruction>(start.CreateFreeze(row)));
  for (AllocaInst* variable : variables)
    placePrivate(kernel, *variable, start, lane, row);
  kernel.gangPrivateBytes = alignTo(kernel.gangPrivateBytes, limits::baseAlignmentBytes);
}

void lowerSingleThreadedAtomics(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (!instruction.isAtomic())
      continue;
    if (getAtomicSyncScopeID(&instruction) != SyncScope::SingleThread)
      setAtomicSyncScopeID(&instruction, SyncScope::System);
    else if (auto* update = dyn_cast<AtomicRMWInst>(&instruction))
      lowerAtomicRMWInst(update);
    else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction))
      lowerAtomicCmpXchgInst(exchange);
    else if (auto* store = dyn_cast<StoreInst>(&instruction))
      store->setAtomic(AtomicOrdering::NotAtomic);
  }
}

} // namespace clarify::compiler

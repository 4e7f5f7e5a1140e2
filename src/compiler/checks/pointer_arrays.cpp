#include "compiler/checks/pointer_arrays.hpp"

#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/checks/memory_uses.hpp"
#include "compiler/primitives.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr std::uint64_t pointerBytes = 8;
constexpr std::uint64_t mostSpreadBytes = 16 * pointerBytes;

Type* innermostType(Type* type) { return type->isArrayTy() ? innermostType(type->getArrayElementType()) : type; }

/// Clang copies an initialiser of local variables' addresses from a constant.
void storeInitializer(MemCpyInst& copy, AllocaInst& array, std::uint64_t sizeBytes) {
  auto* constant = dyn_cast<GlobalVariable>(copy.getRawSource());
  if (!constant || !constant->isConstant() || copy.getRawDest() != &array ||
      constant->getValueType() != array.getAllocatedType())
    return;
  IRBuilder<> builder(&copy);
  for (std::uint64_t offset = 0; offset < sizeBytes; offset += pointerBytes)
    builder.CreateStore(ConstantFoldLoadFromConst(constant->getInitializer(), innermostType(array.getAllocatedType()),
                                                  APInt(64, offset), copy.getDataLayout()),
                        fieldAddress(builder, &array, offset));
  copy.eraseFromParent();
}

void spreadAccess(const MemoryUse& use, AllocaInst& array, std::uint64_t sizeBytes, Value* offset) {
  IRBuilder<> builder(use.instruction);
  Type* type = getLoadStoreType(use.instruction);
  Value* loaded = nullptr;
  for (std::uint64_t start = 0; start < sizeBytes; start += pointerBytes) {
    Value* slot = fieldAddress(builder, &array, start);
    Value* chosen = builder.CreateICmpEQ(offset, builder.getInt64(start));
    Value* old = builder.CreateLoad(type, slot);
    if (use.writes)
      builder.CreateStore(builder.CreateSelect(chosen, use.instruction->getOperand(0), old), slot);
    else
      loaded = loaded ? builder.CreateSelect(chosen, old, loaded) : old;
  }
  Value* address = getLoadStorePointerOperand(use.instruction);
  replaceAndErase(use.instruction, loaded);
  RecursivelyDeleteTriviallyDeadInstructions(address);
}

} // namespace

bool holdsOnlyPointers(const AllocaInst& variable) { return innermostType(variable.getAllocatedType())->isPointerTy(); }

void spreadPointerArrays(Function& function) {
  SmallVector<std::tuple<MemoryUse, AllocaInst*, Value*>> found;
  PointerOrigins origins;
  PointerCompanion offsets = PointerCompanion::offsets(function);
  const auto sizeOf = [&](AllocaInst* array) {
    return array->getAllocationSize(function.getDataLayout())->getFixedValue();
  };
  for (const MemoryUse& use : findMemoryUses(function))
    if (auto* array = dyn_cast_or_null<AllocaInst>(origins.onlyRoot(use.address));
        array && holdsOnlyPointers(*array) && sizeOf(array) <= mostSpreadBytes &&
        (use.writes || isa<LoadInst>(use.instruction)))
      found.emplace_back(use, array, offsets.of(use.address));

  for (const auto& [use, array, offset] : found)
    if (auto* copy = dyn_cast<MemCpyInst>(use.instruction))
      storeInitializer(*copy, *array, sizeOf(array));
    else if (isa<LoadInst, StoreInst>(use.instruction) && getLoadStoreType(use.instruction)->isPointerTy() &&
             !isa<Constant>(offset))
      spreadAccess(use, *array, sizeOf(array), offset);
}

} // namespace clarify::compiler

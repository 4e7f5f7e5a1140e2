#include "compiler/checks/alignment.hpp"

#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/checks/memory_objects.hpp"
#include "compiler/checks/memory_uses.hpp"
#include "compiler/checks/operand_test.hpp"
#include "compiler/checks/source_notes.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

/// Whether every step from the pointer's roots is a multiple of `alignment`, as it is when no pointer was cast.
bool keepsAlignment(Value* pointer, std::uint64_t alignment, const DataLayout& layout) {
  SmallSetVector<Value*, 8> steps;
  steps.insert(pointer);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (auto* step = dyn_cast<GEPOperator>(steps[i])) {
      SmallMapVector<Value*, APInt, 4> indices;
      APInt offset(64, 0);
      step->collectOffset(layout, 64, indices, offset);
      for (const auto& [index, scale] : indices)
        offset |= scale;
      if (offset.getZExtValue() % alignment != 0)
        return false;
    }
    if (isa<GEPOperator, AddrSpaceCastOperator, PHINode, SelectInst>(steps[i]))
      for (Value* operand : cast<User>(steps[i])->operands())
        if (operand->getType()->isPointerTy())
          steps.insert(operand);
  }
  return true;
}

} // namespace

void checkAlignment(Kernel& kernel) {
  Function& function = *kernel.function;
  MemoryObjects objects(kernel);
  PointerOrigins origins;
  PointerCompanion offsets = PointerCompanion::offsets(function);
  for (const MemoryUse& use : findMemoryUses(function)) {
    const std::uint64_t alignment = demandedAlignment(use);
    if (alignment == 1)
      continue;
    const bool isKnown = all_of(origins.roots(use.address), [&](Value* root) { return objects.isKnown(root); });
    if (isKnown && keepsAlignment(use.address, alignment, function.getDataLayout()))
      continue;
    // The copies that lanes have of a private variable are only as aligned as the variable.
    const unsigned space = use.address->getType()->getPointerAddressSpace();
    if (!isKnown && space != static_cast<unsigned>(AddressSpace::Global))
      continue;
    IRBuilder<> builder(use.instruction);
    Value* offset = isKnown ? offsets.of(use.address) : builder.CreatePtrToInt(use.address, builder.getInt64Ty());
    Value* excess = builder.CreateAnd(builder.CreateTrunc(offset, builder.getInt32Ty()), alignment - 1);
    if (use.allowed && !isKnown)
      excess = builder.CreateSelect(use.allowed, excess, builder.getInt32(0));
    Value* root = origins.onlyRoot(use.address);
    const Site site{.kind = Site::Kind::Misaligned,
                    .writes = use.writes,
                    .accessBytes = use.sizeBytes,
                    .length = alignment,
                    .object = isKnown && root ? objects.indexOf(root) : 0};
    requireBelow(kernel, site, use.place(), *use.instruction, excess, builder.getTrue(), offset);
  }
}

} // namespace clarify::compiler

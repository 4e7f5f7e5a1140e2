#include "compiler/checks/memory_uses.hpp"

#include "compiler/primitives.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace clarify::compiler {

const Instruction& MemoryUse::place() const {
  const auto* step = dyn_cast<GetElementPtrInst>(address);
  const DebugLoc& own = instruction->getDebugLoc();
  const bool inSameExpression = step && step->getDebugLoc() && own && step->getDebugLoc().getLine() == own.getLine() &&
                                step->getDebugLoc().getInlinedAt() == own.getInlinedAt();
  return inSameExpression ? *cast<Instruction>(step) : *instruction;
}

SmallVector<MemoryUse> findMemoryUses(Function& function) {
  SmallVector<MemoryUse> uses;
  for (Instruction& instruction : instructions(function)) {
    const auto add = [&](Value* pointer, std::uint64_t sizeBytes, bool reads, bool writes) {
      const auto [address, allowed] = splitGuard(pointer);
      if (sizeBytes > 0 && !instruction.hasMetadata(LLVMContext::MD_nosanitize))
        uses.push_back({&instruction, address, allowed, sizeBytes, reads, writes});
    };
    if (const Access access = accessOf(instruction)) {
      add(*access.pointer, access.sizeBytes(), !isa<StoreInst>(instruction), access.writes);
    } else if (auto* copy = dyn_cast<MemIntrinsic>(&instruction)) {
      const std::uint64_t length = cast<ConstantInt>(copy->getLength())->getZExtValue();
      if (auto* transfer = dyn_cast<MemTransferInst>(copy))
        add(transfer->getRawSource(), length, true, false);
      add(copy->getRawDest(), length, false, true);
    }
  }
  return uses;
}

} // namespace clarify::compiler

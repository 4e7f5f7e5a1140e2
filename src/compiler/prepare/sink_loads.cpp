#include "compiler/prepare/sink_loads.hpp"

#include "compiler/primitives.hpp"

#include <llvm/ADT/SmallPtrSet.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

bool canSink(const Instruction& instruction) {
  const Primitive primitive = primitiveOf(&instruction);
  return primitive == Primitive::Test || primitive == Primitive::Guard ||
         isa<GetElementPtrInst, ExtractElementInst, CastInst>(instruction) ||
         (isa<LoadInst>(instruction) && instruction.hasMetadata(LLVMContext::MD_invariant_load));
}

/// Puts the waiting instructions that `user` needs in front of it.
void placeOperands(Instruction& user, SmallPtrSetImpl<Value*>& waiting) {
  for (Value* operand : user.operands())
    if (waiting.erase(operand)) {
      cast<Instruction>(operand)->moveBefore(user.getIterator());
      placeOperands(*cast<Instruction>(operand), waiting);
    }
}

} // namespace

void sinkLoads(Function& function) {
  for (BasicBlock& block : function) {
    SmallPtrSet<Value*, 32> waiting;
    for (Instruction& instruction : block) {
      const auto usedHere = [&](const User* user) {
        return cast<Instruction>(user)->getParent() == &block && !isa<PHINode>(user);
      };
      if (canSink(instruction) && !instruction.use_empty() && all_of(instruction.users(), usedHere))
        waiting.insert(&instruction);
      else
        placeOperands(instruction, waiting);
    }
  }
}

} // namespace clarify::compiler

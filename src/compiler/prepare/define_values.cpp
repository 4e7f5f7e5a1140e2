#include "compiler/prepare/define_values.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace clarify::compiler {

void defineValues(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (auto* variable = dyn_cast<AllocaInst>(&instruction); variable && isAllocaPromotable(variable)) {
      IRBuilder<>(variable->getNextNode()).CreateStore(Constant::getNullValue(variable->getAllocatedType()), variable);
    } else if (isa<FPToSIInst, FPToUIInst>(instruction) ||
               (isa<ExtractElementInst>(instruction) && !isa<Constant>(instruction.getOperand(1)))) {
      Value* frozen = IRBuilder<>(instruction.getNextNode()).CreateFreeze(&instruction);
      instruction.replaceUsesWithIf(frozen, [&](Use& use) { return use.getUser() != frozen; });
    }
  }
}

} // namespace clarify::compiler

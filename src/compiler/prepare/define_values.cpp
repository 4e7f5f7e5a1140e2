#include "compiler/prepare/define_values.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace clarify::compiler {

bool isSetBeforeUse(AllocaInst& variable, const DominatorTree& dominators) {
  const Instruction* first = nullptr;
  for (const User* user : variable.users())
    if (const auto* store = dyn_cast<StoreInst>(user); store && (!first || dominators.dominates(store, first)))
      first = store;
  return none_of(variable.users(), [&](const User* user) {
    return isa<LoadInst>(user) && !(first && dominators.dominates(first, cast<Instruction>(user)));
  });
}

void defineValues(Function& function) {
  const DominatorTree dominators(function);
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (auto* variable = dyn_cast<AllocaInst>(&instruction); variable && isAllocaPromotable(variable)) {
      if (!isSetBeforeUse(*variable, dominators))
        IRBuilder<>(variable->getNextNode())
            .CreateStore(Constant::getNullValue(variable->getAllocatedType()), variable);
    } else if (isa<FPToSIInst, FPToUIInst>(instruction) ||
               (isa<ExtractElementInst>(instruction) && !isa<Constant>(instruction.getOperand(1)))) {
      Value* frozen = IRBuilder<>(instruction.getNextNode()).CreateFreeze(&instruction);
      instruction.replaceUsesWithIf(frozen, [&](Use& use) { return use.getUser() != frozen; });
    }
  }
}

} // namespace clarify::compiler

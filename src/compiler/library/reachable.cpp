#include "compiler/library/reachable.hpp"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>

namespace clarify::compiler {
namespace {

void addOperands(llvm::User& user, GlobalSet& globals, llvm::SmallPtrSetImpl<llvm::Constant*>& visited) {
  for (llvm::Value* operand : user.operands()) {
    if (auto* global = llvm::dyn_cast<llvm::GlobalValue>(operand))
      globals.insert(global);
    else if (auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
             constant && constant->getNumOperands() != 0 && visited.insert(constant).second)
      addOperands(*constant, globals, visited);
  }
}

} // namespace

llvm::Expected<GlobalSet> reachableFrom(llvm::ArrayRef<llvm::GlobalValue*> roots) {
  GlobalSet globals(roots.begin(), roots.end());
  llvm::SmallPtrSet<llvm::Constant*, 16> visited;
  for (std::size_t next = 0; next < globals.size(); ++next) {
    llvm::GlobalValue* global = globals[next];
    if (llvm::Error error = global->materialize())
      return error;
    addOperands(*global, globals, visited);
    if (auto* function = llvm::dyn_cast<llvm::Function>(global))
      for (llvm::Instruction& instruction : llvm::instructions(*function))
        addOperands(instruction, globals, visited);
  }
  return globals;
}

} // namespace clarify::compiler

#include "compiler/frontend/signed_vectors.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace clarify::compiler {
namespace {

using llvm::Instruction;

/// 0 if the expression is no operator that can overflow.
unsigned opcodeOf(const clang::Expr& expression) {
  if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&expression))
    return unary->getOpcode() == clang::UO_Minus ? Instruction::Sub
           : unary->isIncrementDecrementOp()     ? Instruction::Add
                                                 : 0;
  const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&expression);
  switch (binary ? binary->getOpcode() : clang::BO_Comma) {
  case clang::BO_Add:
  case clang::BO_AddAssign: return Instruction::Add;
  case clang::BO_Sub:
  case clang::BO_SubAssign: return Instruction::Sub;
  case clang::BO_Mul:
  case clang::BO_MulAssign: return Instruction::Mul;
  default: return 0;
  }
}

} // namespace

void SignedVectors::collect(const clang::FunctionDecl& function) {
  const clang::SourceManager& sources = function.getASTContext().getSourceManager();
  for (llvm::SmallVector<const clang::Stmt*> pending{function.getBody()}; !pending.empty();) {
    const clang::Stmt* statement = pending.pop_back_val();
    if (!statement)
      continue;
    llvm::append_range(pending, statement->children());
    const auto* expression = llvm::dyn_cast<clang::Expr>(statement);
    const unsigned opcode = expression && expression->getType()->isVectorType() ? opcodeOf(*expression) : 0;
    if (opcode == 0 || !expression->getType()->hasIntegerRepresentation())
      continue;
    const clang::PresumedLoc place = sources.getPresumedLoc(expression->getExprLoc());
    isSigned_.try_emplace({place.getLine(), place.getColumn(), opcode}, true).first->second &=
        expression->getType()->hasSignedIntegerRepresentation();
  }
}

void SignedVectors::mark(llvm::Module& module) const {
  if (isSigned_.empty())
    return;
  for (llvm::Function& function : module)
    for (Instruction& instruction : llvm::instructions(function)) {
      const llvm::DebugLoc& place = instruction.getDebugLoc();
      llvm::Type* type = instruction.getType();
      if (!place || !type->isVectorTy() || !type->isIntOrIntVectorTy() || type->getScalarSizeInBits() < 32)
        continue;
      if (const auto found = isSigned_.find({place.getLine(), place.getCol(), instruction.getOpcode()});
          found != isSigned_.end() && found->second)
        instruction.setMetadata(signedVectorMetadata, llvm::MDNode::get(module.getContext(), {}));
    }
}

} // namespace clarify::compiler

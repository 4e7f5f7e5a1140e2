#pragma once

#include <llvm/IR/IRBuilder.h>

/// How passes leave calls for each other.
namespace clarify::compiler {

/// Calls a function that has no definition. The optimiser neither removes the call nor merges it with another.
llvm::CallInst* callMarker(llvm::IRBuilderBase& builder, llvm::StringRef name, llvm::ArrayRef<llvm::Value*> operands);
/// In the order of the function's text.
llvm::SmallVector<llvm::CallInst*> callsOf(llvm::Function& function, llvm::StringRef name);

} // namespace clarify::compiler

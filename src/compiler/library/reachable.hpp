#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/GlobalValue.h>
#include <llvm/Support/Error.h>

namespace clarify::compiler {

using GlobalSet = llvm::SetVector<llvm::GlobalValue*>;

/// The roots, and every function and variable that they name, directly or not. In a lazily loaded module it reads just
/// those, and only that can fail.
llvm::Expected<GlobalSet> reachableFrom(llvm::ArrayRef<llvm::GlobalValue*> roots);

} // namespace clarify::compiler

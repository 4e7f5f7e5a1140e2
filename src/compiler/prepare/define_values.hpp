#pragma once

namespace llvm {
class AllocaInst;
class DominatorTree;
class Function;
} // namespace llvm

namespace clarify::compiler {

/// Gives a definite value to what LLVM would treat as undefined: a variable that was never set, a float that does not
/// fit its integer, a vector component that does not exist. A test and the access that it guards could otherwise each
/// see a different index. Runs before mem2reg.
void defineValues(llvm::Function& function);

/// Whether one store to a variable that is only loaded and stored comes before all its loads. Such a variable should
/// get no store at the function's start, for each of which mem2reg walks the whole function.
bool isSetBeforeUse(llvm::AllocaInst& variable, const llvm::DominatorTree& dominators);

} // namespace clarify::compiler

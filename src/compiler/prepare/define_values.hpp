#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace clarify::compiler {

/// Gives a definite value to what LLVM would treat as undefined: a variable that was never set, a float that does not
/// fit its integer, a vector component that does not exist. A test and the access that it guards could otherwise each
/// see a different index. Runs before mem2reg.
void defineValues(llvm::Function& function);

} // namespace clarify::compiler

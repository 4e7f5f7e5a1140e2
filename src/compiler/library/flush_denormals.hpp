#pragma once

#include <llvm/IR/Module.h>

/// `-cl-denorms-are-zero`, which GPUs honour and which spares a CPU its slowest arithmetic.
namespace clarify::compiler {

/// Notes the option in a program. A linked program keeps the note only if all its parts have it.
void permitFlushing(llvm::Module& program);
void forbidFlushing(llvm::Module& program);

/// If the program permits it, puts a function in the place of `entry` that calls it with the processor set to flush
/// denormal results to zero. Runs last, since LLVM would move arithmetic across the change of mode.
void flushDenormals(llvm::Function& entry);

} // namespace clarify::compiler

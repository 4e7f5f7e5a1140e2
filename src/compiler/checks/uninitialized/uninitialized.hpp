#pragma once

#include "compiler/kernel.hpp"

/// Uninitialised values: one that nothing wrote may be copied and computed with, but must not decide a branch, form an
/// address or be printed. What is stored in a buffer stays marked there, for later kernels and for the host's reads.
/// After a finding the kernel goes on.
///
/// Each value that can be uninitialised gets a shadow of the same size, and so does the memory that it passes through.
/// A byte of a shadow is zero, or tells the value's origin: see compiler/shadow_byte.hpp. Everything else costs
/// nothing: variables that are set on every path, arrays that are provably filled first, and buffers that are complete.
///
/// Not seen: single bits of a byte that is otherwise set; images, fine-grained SVM and program-scope variables;
/// memory that may be written through a pointer that was kept in memory.
namespace clarify::compiler {

/// Gives each of the user's variables a first value, Primitive::Unset. Runs before they become SSA values.
void markUnsetVariables(llvm::Function& function);

/// Builds the shadows and the tests, and replaces each Unset by zero. Relies on the guards of the bounds check.
void checkInitialization(Kernel& kernel);

} // namespace clarify::compiler

#pragma once

#include "compiler/kernel.hpp"

namespace clarify::compiler {

/// Whether this is a pointer, or an array of them.
bool holdsOnlyPointers(const llvm::AllocaInst& variable);

/// Gives each access to a short private array of pointers constant subscripts, so that SROA makes SSA values of them
/// and the checks can follow them to their objects.
///
///   before:  buffers[i]
///   after:   i == 1 ? buffers[1] : buffers[0]
void spreadPointerArrays(llvm::Function& function);

} // namespace clarify::compiler

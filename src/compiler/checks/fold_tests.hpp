#pragma once

#include "compiler/jit/run_passes.hpp"

namespace clarify::compiler {

/// Removes the Tests of constants that pass, and the Guards that then allow everything.
void foldConstantTests(llvm::Function& function);

/// Also removes the Tests that the ranges of ids, loop counters and enclosing conditions prove to pass.
void proveTests(llvm::Function& function, const PassRunner::Analyses& analyses);

} // namespace clarify::compiler

#pragma once

#include "compiler/jit/run_passes.hpp"

namespace clarify::compiler {

/// For a work-item that runs alone, as in kernels that are written for CPUs: hands its loops to LLVM's loop vectoriser.
/// Leaves out those with a counter of less than 32 bits, since version 22 takes an index such as `i & 3` for a
/// consecutive one.
void vectorizeOwnLoops(llvm::Function& function, PassRunner& passes);

} // namespace clarify::compiler

#pragma once

#include "compiler/probe.hpp"

namespace llvm {
class Function;
}

namespace clarify::compiler {

/// Finds the choices of the implementation that may reach each output: through values, addresses, memory and branches.
/// It errs towards dependence, and takes each variable or buffer as a whole.
///
/// Atomics that commute and whose results go unused, as in a histogram, do not depend on their order.
///
/// Relies on variables being SSA values, and on built-ins being calls.
void findDependences(llvm::Function& kernel, KernelAnalysis& analysis);

} // namespace clarify::compiler

#pragma once

#include <llvm/IR/Module.h>

namespace clarify::compiler {

/// Removes what ties a module's functions and calls to the target that they were compiled for, or keeps them from being
/// inlined and optimised: calling conventions, attributes and sections.
void useHostConventions(llvm::Module& module);

} // namespace clarify::compiler

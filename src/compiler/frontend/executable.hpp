#pragma once

#include "compiler/module.hpp"

#include <llvm/IR/Module.h>

namespace clarify::compiler {

/// Makes the linked `code` of `module` ready to run, and fills in the sizes of its kernels' memory and of its own.
/// Fails if a kernel reaches something that the device cannot run: an undefined name, recursion or assembly.
llvm::Error finishExecutable(llvm::Module& code, Module& module);

} // namespace clarify::compiler

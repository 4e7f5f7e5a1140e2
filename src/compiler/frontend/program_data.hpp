#pragma once

#include <llvm/IR/Module.h>

namespace clarify::compiler {

/// Gives each program-scope variable in global memory its `programDataOffsetAttribute`, and adds the kernel
/// `initializerKernelName` if there are any. Returns the size of the block that holds them.
std::uint64_t layOutProgramData(llvm::Module& code);

} // namespace clarify::compiler

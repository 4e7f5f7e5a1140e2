#pragma once

#include "compiler/module.hpp"

namespace clang {
class FunctionDecl;
}
namespace llvm {
class Function;
}

namespace clarify::compiler {

/// What a kernel's declaration says of it; `function` is its code. The sizes of its memory are known only once linked.
KernelInfo describeKernel(const clang::FunctionDecl& kernel, const llvm::Function& function);

} // namespace clarify::compiler

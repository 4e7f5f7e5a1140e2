#pragma once

#include "compiler/kernel_code.hpp"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace clarify::compiler {

KernelCode generateKernel(const Module& executable, const Specialization& launch, bool mayDraft,
                          llvm::function_ref<bool(const KernelCode&)> isOfUse);

/// One line for the build log.
std::string describeVectorization(const Module& executable, unsigned kernelIndex);

} // namespace clarify::compiler

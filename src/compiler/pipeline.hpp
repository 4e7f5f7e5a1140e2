#pragma once

#include "compiler/kernel_code.hpp"

namespace clarify::compiler {

KernelCode generateKernel(const Module& executable, const Specialization& launch, bool mayDraft);

/// One line for the build log.
std::string describeVectorization(const Module& executable, unsigned kernelIndex);

} // namespace clarify::compiler

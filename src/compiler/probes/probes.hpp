#pragma once

#include "compiler/probe.hpp"

#include <optional>

/// Both work on the program's own bitcode, where a built-in is still a call. A probe then takes the usual pipeline.
namespace clarify::compiler {

/// Nothing for a kernel that is too large to inline.
std::optional<KernelAnalysis> analyzeKernel(const Module& executable, unsigned kernelIndex);
std::optional<Probe> makeProbe(const Module& executable, const ProbeRequest& request);

} // namespace clarify::compiler

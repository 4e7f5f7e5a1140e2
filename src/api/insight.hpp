#pragma once

#include "compiler/module.hpp"

#include <CL/cl.h>

#include <cstddef>
#include <optional>

/// What a layer in front of Clarify's platform can learn that the OpenCL API does not tell. Safe with any handle.
namespace clarify::api {

std::optional<compiler::KernelInfo> kernelInfoOf(cl_kernel kernel);
std::byte* contentsOf(cl_mem memory);

} // namespace clarify::api

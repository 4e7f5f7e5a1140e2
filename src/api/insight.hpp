#pragma once

#include "compiler/footprint.hpp"
#include "compiler/module.hpp"
#include "runtime/buffer_shadow.hpp"

#include <CL/cl.h>

#include <cstddef>
#include <functional>
#include <optional>

/// What a layer in front of Clarify's platform can learn that the OpenCL API does not tell. Safe with any handle.
namespace clarify::api {

std::optional<compiler::KernelInfo> kernelInfoOf(cl_kernel kernel);
/// It may outlive the kernel.
std::function<compiler::Footprint(const compiler::LaunchShape&)> footprintFinderOf(cl_kernel kernel);
std::byte* contentsOf(cl_mem memory);
/// These last as long as the buffer or the block does. Null if there is none.
runtime::BufferShadow* shadowOf(cl_mem buffer);
runtime::BufferShadow* shadowOf(cl_context context, const void* svmBlock);

} // namespace clarify::api

#pragma once

#include <CL/cl.h>

/// How a replay makes Clarify's device stand in for the one that was recorded.
namespace clarify::devices {

/// Found with the `clGetExtensionFunctionAddress` that libclarify.so exports. Takes the text of devices::toJson, and
/// holds for all later queries, builds and launches of the process. CL_INVALID_VALUE if the text is no description.
///
/// Unlike `--like`, it also defines the macros of extensions that Clarify lacks. So a kernel is either built from the
/// same lines as on the vendor's driver, or fails to build.
using StandIn = cl_int(CL_API_CALL*)(const char* description);
inline constexpr const char* standInFunctionName = "clStandInCLARIFY";

/// For `clSetKernelExecInfo`, with a `size_t`: the sub-group size of the kernel's later launches. CL_INVALID_VALUE
/// unless it is a power of two from 1 to 64.
inline constexpr cl_kernel_exec_info subGroupSizeExecInfo = 0x10C1A0;

} // namespace clarify::devices

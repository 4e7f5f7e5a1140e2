// The optional features of OpenCL 3.0 that the device lacks, each refused with the code that the specification's
// appendix "OpenCL 3.0 Backwards Compatibility" gives.
#include "api/entry_points.hpp"
#include "api/handles.hpp"
#include "runtime/program.hpp"
#include "runtime/queue.hpp"

#include <algorithm>
#include <tuple>

namespace clarify::api {
namespace {

template <std::size_t Size> struct Text {
  constexpr Text(const char (&literal)[Size]) { std::copy_n(literal, Size, characters); }
  char characters[Size]{};
};

/// An invalid first argument is still told apart.
template <class First> void requireFirstArgument(First first) {
  if constexpr (std::is_same_v<First, cl_context>)
    resolve<Context>(first, "context");
  else if constexpr (std::is_same_v<First, cl_command_queue>)
    resolve<Queue>(first, "command_queue");
  else if constexpr (std::is_same_v<First, cl_program>)
    resolve<Program>(first, "program");
}

/// Sets `entry` to a function that fails. One that returns a handle has `errcode_ret` last.
template <Text Function, Text Feature, cl_int Code = CL_INVALID_OPERATION, class Result, class... Arguments>
void refuse(Result (*&entry)(Arguments...)) {
  entry = [](Arguments... arguments) -> Result {
    std::tuple all(arguments...);
    auto body = [&]() -> Result {
      requireFirstArgument(std::get<0>(all));
      fail(Code, "Clarify's device does not support {}", Feature.characters);
    };
    if constexpr (std::is_pointer_v<Result>)
      return apiCreate(Function.characters, std::get<sizeof...(Arguments) - 1>(all), body);
    else
      return apiCall(Function.characters, body);
  };
}

void addSharingEntryPoints(cl_icd_dispatch& table) {
  constexpr Text gl = "sharing with OpenGL";
  refuse<"clCreateFromGLBuffer", gl, CL_INVALID_CONTEXT>(table.clCreateFromGLBuffer);
  refuse<"clCreateFromGLTexture", gl, CL_INVALID_CONTEXT>(table.clCreateFromGLTexture);
  refuse<"clCreateFromGLTexture2D", gl, CL_INVALID_CONTEXT>(table.clCreateFromGLTexture2D);
  refuse<"clCreateFromGLTexture3D", gl, CL_INVALID_CONTEXT>(table.clCreateFromGLTexture3D);
  refuse<"clCreateFromGLRenderbuffer", gl, CL_INVALID_CONTEXT>(table.clCreateFromGLRenderbuffer);
  refuse<"clCreateEventFromGLsyncKHR", gl, CL_INVALID_CONTEXT>(table.clCreateEventFromGLsyncKHR);
  refuse<"clEnqueueAcquireGLObjects", gl, CL_INVALID_CONTEXT>(table.clEnqueueAcquireGLObjects);
  refuse<"clEnqueueReleaseGLObjects", gl, CL_INVALID_CONTEXT>(table.clEnqueueReleaseGLObjects);
  refuse<"clGetGLObjectInfo", gl, CL_INVALID_GL_OBJECT>(table.clGetGLObjectInfo);
  refuse<"clGetGLTextureInfo", gl, CL_INVALID_GL_OBJECT>(table.clGetGLTextureInfo);
  refuse<"clGetGLContextInfoKHR", gl>(table.clGetGLContextInfoKHR);

  constexpr Text egl = "sharing with EGL";
  refuse<"clCreateFromEGLImageKHR", egl>(table.clCreateFromEGLImageKHR);
  refuse<"clCreateEventFromEGLSyncKHR", egl>(table.clCreateEventFromEGLSyncKHR);
  refuse<"clEnqueueAcquireEGLObjectsKHR", egl>(table.clEnqueueAcquireEGLObjectsKHR);
  refuse<"clEnqueueReleaseEGLObjectsKHR", egl>(table.clEnqueueReleaseEGLObjectsKHR);
}

} // namespace

void addUnsupportedEntryPoints(cl_icd_dispatch& table) {
  refuse<"clCreatePipe", "pipes">(table.clCreatePipe);
  refuse<"clGetPipeInfo", "pipes", CL_INVALID_MEM_OBJECT>(table.clGetPipeInfo);
  refuse<"clSetDefaultDeviceCommandQueue", "device queues">(table.clSetDefaultDeviceCommandQueue);
  refuse<"clSetCommandQueueProperty", "changing a queue's properties">(table.clSetCommandQueueProperty);
  refuse<"clEnqueueNativeKernel", "native kernels">(table.clEnqueueNativeKernel);
  refuse<"clCreateProgramWithIL", "intermediate languages">(table.clCreateProgramWithIL);
  refuse<"clSetProgramSpecializationConstant", "intermediate languages">(table.clSetProgramSpecializationConstant);
  refuse<"clSetProgramReleaseCallback", "clean-up kernels">(table.clSetProgramReleaseCallback);
  refuse<"clCreateProgramWithBuiltInKernels", "built-in kernels", CL_INVALID_VALUE>(
      table.clCreateProgramWithBuiltInKernels);

  constexpr Text fission = "cl_ext_device_fission";
  refuse<"clCreateSubDevicesEXT", fission>(table.clCreateSubDevicesEXT);
  refuse<"clRetainDeviceEXT", fission>(table.clRetainDeviceEXT);
  refuse<"clReleaseDeviceEXT", fission>(table.clReleaseDeviceEXT);
  addSharingEntryPoints(table);
}

} // namespace clarify::api

#pragma once

#include "api/handles.hpp"
#include "runtime/kernel.hpp"

/// What the entry points of programs, kernels and launches share.
namespace clarify::api {

/// The program's last build, which must have given an executable.
inline std::shared_ptr<const runtime::Build> requireExecutable(const Program& program) {
  std::shared_ptr<const runtime::Build> build = program.lastBuild();
  if (build->status == CL_BUILD_ERROR)
    throw ApiError{CL_INVALID_PROGRAM_EXECUTABLE, "the program's last build failed",
                   "check what clBuildProgram returns, and read CL_PROGRAM_BUILD_LOG"};
  require(build->executable != nullptr, CL_INVALID_PROGRAM_EXECUTABLE,
          "the program has no executable: it has been through neither clBuildProgram nor clLinkProgram");
  return build;
}

inline const compiler::Parameter& requireParameter(const Kernel& kernel, cl_uint index) {
  const compiler::KernelInfo& info = kernel.info();
  require(index < info.parameters.size(), CL_INVALID_ARG_INDEX,
          "arg_index is {}, but kernel `{}` has {} arguments, numbered from 0", index, info.name,
          info.parameters.size());
  return info.parameters[index];
}

/// "argument 2 (`float* out`) of kernel `scale`"
inline std::string describeArgument(const Kernel& kernel, std::size_t index) {
  const compiler::Parameter& parameter = kernel.info().parameters[index];
  return fmt::format("argument {} (`{} {}`) of kernel `{}`", index, parameter.typeName, parameter.name,
                     kernel.info().name);
}

} // namespace clarify::api

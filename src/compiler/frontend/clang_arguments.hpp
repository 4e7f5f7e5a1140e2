#pragma once

#include "compiler/frontend/build_options.hpp"

namespace clarify::compiler {

/// Where Clang looks for its OpenCL headers. The folder exists only in memory.
inline constexpr const char* builtInHeaderDirectory = "/<built-in>";

/// The `-cc1` command line that compiles `mainSourceName`.
std::vector<std::string> clangArguments(const CompileOptions& options);

} // namespace clarify::compiler

#pragma once

#include "compiler/frontend/build_options.hpp"

namespace clarify::compiler {

/// Where Clang looks for its OpenCL headers. The folder exists only in memory.
inline constexpr const char* builtInHeaderDirectory = "/<built-in>";
/// A header there that turns on Clang's extension `cl_clang_storage_class_specifiers`.
inline constexpr const char* storageClassHeaderPath = "/<built-in>/storage-classes.h";

/// The `-cc1` command line that compiles `mainSourceName`.
std::vector<std::string> clangArguments(const CompileOptions& options);

} // namespace clarify::compiler

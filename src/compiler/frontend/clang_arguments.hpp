#pragma once

#include "compiler/dialect.hpp"
#include "compiler/frontend/build_options.hpp"

namespace clarify::compiler {

/// Where Clang looks for its OpenCL headers. The folder exists only in memory.
inline constexpr const char* builtInHeaderDirectory = "/<built-in>";
/// A header there that every source includes, for what vendors accept and Clang does not: `half` without its pragma,
/// `register`, and `static` and `extern` before 1.2.
inline constexpr const char* leniencyHeaderPath = "/<built-in>/leniency.h";
inline constexpr const char* leniencyHeader = R"(
#pragma clang system_header
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define register
#if __OPENCL_C_VERSION__ < 120
#pragma OPENCL EXTENSION cl_clang_storage_class_specifiers : enable
#endif
)";
/// A header there that holds Dialect::prelude.
inline constexpr const char* dialectHeaderPath = "/<built-in>/dialect.h";

/// The `-cc1` command line that compiles `mainSourceName`.
std::vector<std::string> clangArguments(const CompileOptions& options, const Dialect& dialect);

} // namespace clarify::compiler

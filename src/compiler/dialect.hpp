#pragma once

#include <string>
#include <vector>

namespace clarify::compiler {

/// How the OpenCL C of the device that Clarify stands in for differs from Clarify's own.
struct Dialect {
  unsigned defaultVersion = 120;      ///< As `__OPENCL_C_VERSION__` gives it.
  std::vector<std::string> lacking;   ///< Of the extensions and features in language_support.hpp.
  std::vector<std::string> undefined; ///< Macros that Clang must not predefine.
  std::string prelude;                ///< Comes after the built-in headers, which its macros must not affect.
};

} // namespace clarify::compiler

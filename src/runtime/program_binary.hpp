#pragma once

#include "compiler/compiler.hpp"

#include <stdexcept>
#include <string_view>

/// Compiled programs as bytes: for the application, and for the disk cache.
namespace clarify::runtime {

/// Its message completes "the binary ...".
struct InvalidBinary : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A line that names the build of Clarify, a checksum, and the module. It holds no machine code, so it suits any CPU.
std::string writeProgramBinary(const compiler::Module& module);
/// Throws InvalidBinary.
compiler::Module readProgramBinary(std::string_view binary);

/// Runs the front end, unless the disk cache has the result.
compiler::BuildResult compileCached(const compiler::CompileRequest& request);

} // namespace clarify::runtime

#pragma once

#include "compiler/compiler.hpp"

namespace clarify::compiler {

/// Runs Clang. An executable has no undefined function but built-ins, and no recursion.
BuildResult compileSource(const CompileRequest& request);

BuildResult linkModules(std::span<const Module* const> inputs, const std::string& options);

} // namespace clarify::compiler

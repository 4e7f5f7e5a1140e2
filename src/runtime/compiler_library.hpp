#pragma once

#include "compiler/compiler.hpp"

namespace clarify::runtime {

/// Opens the compiler library, which lies beside ours, at the first call. Throws std::runtime_error if it cannot.
compiler::Compiler& openCompiler();

} // namespace clarify::runtime

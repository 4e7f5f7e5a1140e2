#pragma once

#include "compiler/kernel.hpp"

namespace clarify::compiler {

/// Undefined arithmetic: signed overflow, integer division by zero, a conversion of a value that does not fit its
/// integer type, and arguments outside the domain of mul24, mad24, clamp and smoothstep.
/// After a finding an overflow wraps around, x / 0 is x, and the kernel goes on.
///
/// Runs once variables are SSA values, so that LaunchRanges can prove most of the integer operations.
void checkArithmetic(Kernel& kernel);

} // namespace clarify::compiler

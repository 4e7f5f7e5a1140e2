#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace clarify::compiler {

/// Keeps integer division from trapping. OpenCL gives x / 0 and INT_MIN / -1 an unspecified value, whereas x86 kills
/// the process.
///
///   before:  %q = udiv i32 %a, %b
///   after:   %q = udiv i32 %a, (select (freeze %b == 0), 1, freeze %b)
///
/// Runs before any optimisation, which would assume that %b is not zero.
void guardDivision(llvm::Function& function);

} // namespace clarify::compiler

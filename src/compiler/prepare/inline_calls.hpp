#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace clarify::compiler {

/// Makes `kernel` the only function in its module, and removes the promises that Clang and libclc make on the
/// source's behalf: alignment, `inbounds`, `restrict`, `noundef`, termination. A faulty kernel breaks them, and the
/// optimiser would then erase the fault or the CPU trap on it. `nsw` goes too if `wrapSigned`.
///
/// False if the result would have more than maxInlinedInstructions.
bool inlineCalls(llvm::Function& kernel, bool wrapSigned);

inline constexpr unsigned maxInlinedInstructions = 8'000'000;

} // namespace clarify::compiler

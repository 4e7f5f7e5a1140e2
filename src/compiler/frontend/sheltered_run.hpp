#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

namespace clarify::compiler {

inline constexpr unsigned shelteredStackBytes = 256 << 20;

/// Runs `work` on a stack of `shelteredStackBytes`, whatever the caller's is. If it overruns that or follows a bad
/// pointer, as Clang does on a few odd sources, it is abandoned with all that it allocated, and the result is false.
///
/// Not llvm::CrashRecoveryContext, which does not pass on the faults that other threads of the program rely on.
bool runSheltered(llvm::function_ref<void()> work);

} // namespace clarify::compiler

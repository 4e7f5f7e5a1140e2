#pragma once

#include "compiler/kernel.hpp"

/// Every work-item of a sub-group must reach a sub-group barrier or function together, and with the same value for the
/// arguments that must be uniform. The `non_uniform` functions, ballots and shuffles ask for neither. After a finding
/// the function is carried out among those that reached it.
namespace clarify::compiler {

/// Builds the test in front of a call of `__clarify_sub_group_barrier`. Relies on a gang being a sub-group.
void requireWholeSubGroup(Kernel& kernel, llvm::CallInst& barrier);

} // namespace clarify::compiler

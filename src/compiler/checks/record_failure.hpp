#pragma once

#include "compiler/kernel.hpp"

namespace clarify::compiler {

/// Builds the slow path of a Test in a gang's function: counts the `lanes` that failed at `site`, if any, and fills in
/// the site's FailureRecord if they are the first. It has no branch and no call.
void recordFailure(llvm::IRBuilderBase& builder, std::uint64_t site, llvm::Value* lanes, llvm::Value* value,
                   llvm::Value* detail);

} // namespace clarify::compiler

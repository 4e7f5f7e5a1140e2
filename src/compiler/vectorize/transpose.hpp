#pragma once

#include "compiler/vectorize/gang_builder.hpp"

namespace clarify::compiler {

/// From n vectors that hold records of n components in memory order, to one vector for each component.
Values deinterleave(llvm::IRBuilderBase& builder, const Values& records);

/// The reverse.
Values interleave(llvm::IRBuilderBase& builder, const Values& components);

} // namespace clarify::compiler

#pragma once

#include "compiler/kernel.hpp"

namespace clarify::compiler {

/// Builds a Test in front of `at` that fails where `fails`, an i1 or a vector of them, holds. It records the `operands`
/// of the first component that fails: two of up to 32 bits in each detail, the first in the low half, or one of 64.
/// Those that do not fit go to the sites that follow, of kind MoreOperands.
void failWhere(Kernel& kernel, Site site, llvm::Instruction& at, llvm::Value* fails,
               llvm::ArrayRef<llvm::Value*> operands = {});

/// Builds a Test in front of `before`, for a site at `place`.
llvm::Value* requireBelow(Kernel& kernel, Site site, const llvm::Instruction& place, llvm::Instruction& before,
                          llvm::Value* value, llvm::Value* limit, llvm::Value* detail);

/// Adds a block that seldom runs in front of `before`, and gives its end.
llvm::Instruction* onlyIf(llvm::Value* condition, llvm::Instruction& before);

/// Whether any component of an i1 or a vector of them holds.
llvm::Value* anyComponent(llvm::IRBuilderBase& builder, llvm::Value* conditions);

} // namespace clarify::compiler

#pragma once

#include <llvm/IR/IRBuilder.h>

namespace clarify::compiler {

/// Mixes the bits of `value` into `hash`, an i32. Zeros leave a hash of zero as it is, however many there are.
llvm::Value* mixIntoHash(llvm::IRBuilderBase& builder, llvm::Value* hash, llvm::Value* value);

} // namespace clarify::compiler

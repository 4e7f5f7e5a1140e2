#pragma once

#include <llvm/IR/IRBuilder.h>

/// The shadows of computed values. Where a result mixes operands that are uninitialised, it takes the shadow of one of
/// them, so that an origin is never garbled. Where bytes are too coarse, they err towards initialised.
namespace clarify::compiler {

using ShadowOf = llvm::function_ref<llvm::Value*(llvm::Value*)>;

/// Integers in the same arrangement. A condition has 32 bits, like the values that it is usually made from.
llvm::Type* shadowType(llvm::Type* type);

/// Whether a shadow is the constant zero.
bool isClean(llvm::Value* shadow);

/// A shadow with `byte` in every byte.
llvm::Constant* repeatByte(llvm::Type* shadow, std::uint8_t byte);

/// For any instruction but a phi or an access.
llvm::Value* computeShadow(llvm::IRBuilderBase& builder, llvm::Instruction& instruction, ShadowOf shadowOf);

llvm::Value* combineShadows(llvm::IRBuilderBase& builder, llvm::Value* first, llvm::Value* second);
/// A shadow of another type, which is not zero if any part of this one is not.
llvm::Value* convertShadow(llvm::IRBuilderBase& builder, llvm::Value* shadow, llvm::Type* type);

} // namespace clarify::compiler

#pragma once

#include "compiler/kernel.hpp"

/// How generated code reaches its ConcurrencyFrame, and how the passes of this folder leave calls for each other.
namespace clarify::compiler {

/// Relies on the function being built having Input::Worker in its place.
llvm::Value* loadConcurrencyFrame(llvm::IRBuilderBase& builder);
llvm::Value* loadStampField(llvm::IRBuilderBase& builder, std::uint64_t offsetBytes);

/// Calls the function at `offsetBytes` in the frame, with integers and pointers as words. LLVM is told that it touches
/// none of the kernel's memory.
llvm::CallInst* callRuntime(llvm::IRBuilderBase& builder, std::uint64_t offsetBytes,
                            llvm::ArrayRef<llvm::Value*> operands, bool givesWord = false);

/// Calls ConcurrencyFrame::stuck.
llvm::CallInst* endLaunch(llvm::IRBuilderBase& builder, unsigned site, llvm::Value* stamp);

/// Calls a function that has no definition. The optimiser neither removes the call nor merges it with another.
llvm::CallInst* callMarker(llvm::IRBuilderBase& builder, llvm::StringRef name, llvm::ArrayRef<llvm::Value*> operands);
/// In the order of the function's text.
llvm::SmallVector<llvm::CallInst*> callsOf(llvm::Function& function, llvm::StringRef name);

/// Goes on building in a new block that runs only if `condition` holds.
void buildIf(llvm::IRBuilderBase& builder, llvm::Value* condition);

/// Mixes the bits of `value` into `hash`, an i32. Zeros leave a hash of zero as it is, however many there are.
llvm::Value* mixIntoHash(llvm::IRBuilderBase& builder, llvm::Value* hash, llvm::Value* value);

} // namespace clarify::compiler

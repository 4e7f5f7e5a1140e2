#pragma once

#include "compiler/kernel.hpp"

/// How generated code reaches its ConcurrencyFrame.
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

/// Goes on building in a new block that runs only if `condition` holds.
void buildIf(llvm::IRBuilderBase& builder, llvm::Value* condition);

} // namespace clarify::compiler

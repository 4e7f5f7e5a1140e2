#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>

/// What decides when a loop ends.
namespace clarify::compiler {

using LoopSlice = llvm::SmallSetVector<llvm::Instruction*, 16>;
/// The instructions of `loop` that `values` are computed from, or chosen by.
LoopSlice sliceOf(const llvm::Loop& loop, llvm::ArrayRef<llvm::Value*> values);
/// The same for the branches that leave it.
LoopSlice exitSliceOf(const llvm::Loop& loop);

/// An access that looks at one place again and again until another work-item changes it. An exchange that retries with
/// what it saw needs no other work-item's help, and nor does a counter.
llvm::Instruction* findWait(const llvm::Loop& loop);

} // namespace clarify::compiler

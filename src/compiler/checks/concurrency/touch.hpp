#pragma once

#include "compiler/kernel.hpp"

namespace clarify::compiler {

/// An access's update of shadow memory. It stays one call while the kernel is optimised.
struct Touch {
  std::uint64_t access; ///< In ConcurrencyPlan::accesses.
  std::uint64_t cellCount;
  bool writes;
  bool atomic;
  llvm::Value* cell; ///< The index of the first.
  llvm::Value* allowed;
  llvm::Value* record;
  llvm::Value* unitStart;
  llvm::Value* epochStart;
  llvm::Value* fenced;
  llvm::Value* subFenced;
};

llvm::Instruction* insertTouch(llvm::IRBuilderBase& builder, const Touch& touch);
bool isTouch(const llvm::Instruction& instruction);

/// Replaces each touch by the inline test:
///
///     old = *cell
///     if (this access comes after all that `old` stands for, and conflicts with all that it does) {
///       if (!exchange(cell, old, record)) judge(...)      // Another lane or thread has taken the same cell.
///     } else if (this access adds something to `old`) judge(...)
///
/// Runs just before vectorisation, which gives the cells the shape of the access that they mirror. Where
/// there are many, the test is called instead, for one work-item after another.
void lowerTouches(Kernel& kernel);

/// Whether there are so many that vectors would gain little, and take many seconds to compile.
bool isFullOfTouches(llvm::Function& function);

} // namespace clarify::compiler

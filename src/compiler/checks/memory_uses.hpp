#pragma once

#include <llvm/IR/Instructions.h>

namespace clarify::compiler {

/// A load, a store, an atomic operation, or one end of a copy.
struct MemoryUse {
  llvm::Instruction* instruction;
  llvm::Value* address; ///< Without its guard.
  llvm::Value* allowed; ///< Null if there is no guard.
  std::uint64_t sizeBytes;
  bool reads;
  bool writes;

  /// The instruction whose location points at the expression, where a store's points at the `=`.
  const llvm::Instruction& place() const;
};

/// In order, and without those of the checks themselves. Copies must have constant lengths.
llvm::SmallVector<MemoryUse> findMemoryUses(llvm::Function& function);

} // namespace clarify::compiler

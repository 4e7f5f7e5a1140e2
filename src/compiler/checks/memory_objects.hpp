#pragma once

#include "compiler/kernel.hpp"

namespace clarify::compiler {

/// What the checks know of the roots of pointers. Enters them in KernelCode::objects as they are asked for.
class MemoryObjects {
public:
  explicit MemoryObjects(Kernel& kernel) : kernel_(kernel) {}

  /// Memory that only Clarify's own code reaches.
  bool isTrusted(const llvm::Value* root) const;
  /// A parameter, a variable, or a null or undefined pointer, which points at an object of no bytes.
  bool isKnown(const llvm::Value* root) const;

  unsigned indexOf(llvm::Value* root);
  /// An i64 that is available throughout the kernel.
  llvm::Value* sizeOf(llvm::Value* root);

private:
  Kernel& kernel_;
  llvm::DenseMap<llvm::Value*, unsigned> indices_;
};

} // namespace clarify::compiler

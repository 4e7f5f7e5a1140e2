#pragma once

#include "compiler/kernel.hpp"

namespace clarify::compiler {

/// An access of the kernel's to memory that other work-items can reach. A pointer that may point into several objects
/// gives one of these for each.
struct SharedAccess {
  llvm::Instruction* instruction;
  llvm::Value* address;
  llvm::Value* allowed; ///< Null if it has no guard.
  llvm::Value* root;
  bool hasOtherRoots;
  llvm::Value* object; ///< The parameter or variable. For an image this is not the root.
  llvm::Value* pool;   ///< The first of the objects that overlap it.
  std::uint64_t bytes;
  llvm::Align alignment;
  bool writes;
  bool atomic;
  Scope scope;
  bool updates = false;
  bool inCopy = false;

  /// Whether it is to the memory that kept pointers reach, where only the runtime can tell the place. The object and
  /// the pool are then null pointers.
  bool isLocated() const { return llvm::isa<llvm::ConstantPointerNull>(object); }
  bool isImage() const { return root != object && !isLocated(); }
  bool isLocal() const { return isInLocalSpace(root); }
};

/// In reverse post-order. Leaves out kept pointers to local memory, and images and variables that are read-only.
std::vector<SharedAccess> findSharedAccesses(const Kernel& kernel);

/// The first of the parameters whose memory overlaps that of `root`, or `root` itself.
llvm::Value* poolOf(const Kernel& kernel, llvm::Value* root);

/// Of an atomic operation or a fence.
Scope scopeOf(const llvm::Instruction& instruction);

/// False for a load, and for the atomic operations that stand in for one in OpenCL C 1.x, such as `atomic_or(p, 0)`.
bool changesMemory(const llvm::Instruction& access);

} // namespace clarify::compiler

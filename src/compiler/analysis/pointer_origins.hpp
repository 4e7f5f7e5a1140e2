#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/IRBuilder.h>

#include <functional>

namespace clarify::compiler {

/// Follows pointers back through address arithmetic, casts, guards, phis and selects to their roots: parameters,
/// variables, constants, and whatever else makes a pointer from nothing, such as a load.
class PointerOrigins {
public:
  llvm::ArrayRef<llvm::Value*> roots(llvm::Value* pointer);
  /// Null if there are several.
  llvm::Value* onlyRoot(llvm::Value* pointer);

private:
  llvm::DenseMap<llvm::Value*, std::vector<llvm::Value*>> roots_;
};

/// A value that travels with pointers: it starts at their roots, and is built alongside each phi and select.
class PointerCompanion {
public:
  /// Must give a value that is available throughout the function.
  using Start = std::function<llvm::Value*(llvm::Value* root)>;
  /// The companion of a GEP, cast or guard, from that of its operand.
  using Step = llvm::Value* (*)(llvm::IRBuilder<>&, llvm::User* derived, llvm::Value* companion);

  PointerCompanion(llvm::Function& function, llvm::Type* type, Start start, Step step = nullptr)
      : function_(function), type_(type), start_(std::move(start)), step_(step) {}
  /// The pointer's distance from its root, in bytes.
  static PointerCompanion offsets(llvm::Function& function);

  /// Available wherever `pointer` is.
  llvm::Value* of(llvm::Value* pointer);

private:
  llvm::Value* build(llvm::Value* pointer);

  llvm::Function& function_;
  llvm::Type* type_;
  Start start_;
  Step step_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> built_;
};

} // namespace clarify::compiler

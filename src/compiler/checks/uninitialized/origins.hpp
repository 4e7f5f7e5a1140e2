#pragma once

#include "compiler/checks/uninitialized/taint.hpp"

namespace clarify::compiler {

/// Enters variables and parameters in KernelCode::origins as they are asked for.
class UnsetOrigins {
public:
  explicit UnsetOrigins(Kernel& kernel) : kernel_(kernel) {}

  /// The shadow byte for a call of Primitive::Unset, a local variable or a parameter.
  std::uint8_t tagOf(llvm::Value* source);
  /// Notes the places where an array is written and read, since a gap usually comes from one of their indexes.
  void noteAccesses(const Taint::Object& array);

private:
  Kernel& kernel_;
  llvm::DenseMap<const void*, std::uint8_t> tags_;
};

} // namespace clarify::compiler

#pragma once

#include "compiler/inspect/plan.hpp"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace clarify::compiler {

/// Enters types in InspectionPlan::types, and gives their indices.
class SourceTypes {
public:
  explicit SourceTypes(std::vector<SourceType>& types) : types_(types) {}

  std::uint32_t of(const llvm::DIType* type);
  /// Integers are taken to be signed, and aggregates are opaque.
  std::uint32_t of(llvm::Type* type, const llvm::DataLayout& layout);
  std::uint32_t arrayOf(std::uint32_t element, std::uint64_t count);
  std::uint32_t add(SourceType type);

private:
  SourceType describe(const llvm::DICompositeType& type);

  std::vector<SourceType>& types_;
  llvm::DenseMap<const void*, std::uint32_t> known_;
};

} // namespace clarify::compiler

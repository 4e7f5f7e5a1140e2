#pragma once

#include <llvm/IR/DerivedTypes.h>

/// How many parts a vector, an array or a struct has.
namespace clarify::compiler {

/// 1 for a scalar.
inline unsigned widthOf(const llvm::Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

inline llvm::Type* withWidth(llvm::Type* element, unsigned width) {
  return width == 1 ? element : llvm::FixedVectorType::get(element, width);
}

inline unsigned memberCount(const llvm::Type* aggregate) {
  return aggregate->isStructTy() ? aggregate->getStructNumElements() : aggregate->getArrayNumElements();
}

} // namespace clarify::compiler

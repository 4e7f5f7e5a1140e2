#pragma once

#include "compiler/kernel.hpp"
#include "compiler/vectorize/lane_shapes.hpp"

namespace clarify::compiler {

/// An address as `root + offsetBytes + scaleBytes * index`, where the index is a sum of terms taken in 32 bits.
///
/// That is exact, however the source computed it: an access lies less than 2^31 bytes from the start of its object, and
/// no sum, product, extension or truncation disturbs the low 32 bits. So an unsigned `i - 1` that wraps around in an
/// idle lane needs no test, and a gather needs no 64-bit indices.
struct LinearAddress {
  struct Term {
    llvm::Value* value;
    std::int32_t factor;
    bool operator==(const Term&) const = default;
  };

  llvm::Value* root = nullptr;
  std::int64_t offsetBytes = 0;
  std::int64_t scaleBytes = 1;
  llvm::SmallVector<Term, 4> terms;

  /// Of the whole address. Never Shape::Kind::Low32.
  Shape shape;

  bool differsOnlyInOffset(const LinearAddress& other) const {
    return root == other.root && scaleBytes == other.scaleBytes && terms == other.terms;
  }
};

/// Nothing if the object is unknown or may be too large. Relies on rootAddresses.
std::optional<LinearAddress> linearize(llvm::Value* address, const Kernel& kernel, const LaneShapes& shapes);

} // namespace clarify::compiler

#pragma once

#include "compiler/scalar_type.hpp"

#include <cstddef>
#include <string>

namespace clarify::diagnose {

using compiler::ScalarType;

struct Scalar {
  ScalarType type;
  std::uint64_t bits = 0;

  static Scalar at(const std::byte* place, ScalarType type);

  /// Of a float.
  double value() const;
  /// With as many digits as tell it from its neighbours.
  std::string spell() const;
};

/// "float", "uchar"
std::string nameOf(ScalarType type);

/// Of a floating-point type.
double epsilonOf(ScalarType type);
double smallestNormalOf(ScalarType type);

} // namespace clarify::diagnose

#pragma once

#include <cstdint>

namespace clarify::compiler {

struct ScalarType {
  enum class Kind : std::uint8_t { Unsigned, Signed, Float };

  Kind kind = Kind::Unsigned;
  std::uint8_t sizeBytes = 1; ///< 1, 2, 4 or 8

  bool isFloat() const { return kind == Kind::Float; }
  bool operator==(const ScalarType&) const = default;
};

} // namespace clarify::compiler

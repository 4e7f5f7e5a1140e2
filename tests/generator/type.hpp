#pragma once

#include "generator/random.hpp"

#include <fmt/format.h>

#include <string>

namespace clarify::generator {

/// A scalar or vector type of OpenCL C.
struct Type {
  enum class Kind : std::uint8_t { Signed, Unsigned, Floating };

  Kind kind = Kind::Unsigned;
  int elementBytes = 4;
  int width = 1;

  bool operator==(const Type&) const = default;
  bool isFloating() const { return kind == Kind::Floating; }
  bool isVector() const { return width > 1; }
  Type as(Kind other) const { return {other, elementBytes, width}; }
  Type withWidth(int other) const { return {kind, elementBytes, other}; }
  Type element() const { return withWidth(1); }
  /// The elements that it occupies in memory.
  int storedWidth() const { return width == 3 ? 4 : width; }
  std::string name() const;
};

inline constexpr Type intType{Type::Kind::Signed, 4};
inline constexpr Type uintType{Type::Kind::Unsigned, 4};
inline constexpr Type ucharType{Type::Kind::Unsigned, 1};

Type randomScalarType(Random& random);
int randomVectorWidth(Random& random);

/// The bytes of `count` values: mostly small ones, so that comparisons go both ways, and some extremes.
std::string randomBytes(Random& random, Type type, int count);
std::string randomLiteral(Random& random, Type type);

/// Converts a value of any type to any other, picking or repeating components. Floating-point values saturate.
std::string convert(Random& random, const std::string& value, Type from, Type to);

} // namespace clarify::generator

template <> struct fmt::formatter<clarify::generator::Type> : fmt::formatter<fmt::string_view> {
  auto format(const clarify::generator::Type& type, format_context& context) const {
    return formatter<string_view>::format(type.name(), context);
  }
};

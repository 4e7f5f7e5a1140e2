#pragma once

#include <optional>
#include <string_view>

namespace clarify::compiler {

/// How far an operation's result may lie from the exact one: OpenCL C 3.0, "Relative Error as ULPs".
struct ErrorBound {
  float ulps = 0;
  float absolute = 0;
  /// Of each operand: for an error that grows with them, or that is relative to terms which then cancel.
  float operandUlps = 0;
  /// The specification gives none, or a far wider one than any device needs. The others are then what is usual.
  bool isOpen = false;
};

/// Nothing for a built-in that is exact. `unsafe` is what `-cl-unsafe-math-optimizations` permits.
std::optional<ErrorBound> errorBoundOf(std::string_view builtIn, bool unsafe);

float divisionUlps(bool unsafe);

/// The operands for which all devices agree on a built-in's result.
enum class Domain : unsigned char {
  All,
  Numbers,  ///< No NaN.
  Moderate, ///< Nothing whose square overflows either.
};

Domain domainOf(std::string_view builtIn);

} // namespace clarify::compiler

#include "compiler/probes/error_bounds.hpp"

#include <algorithm>
#include <array>

namespace clarify::compiler {
namespace {

/// Stands for the specification's 8192 ulps, and `coarseAbsolute` for its 2^-11. They are a quarter of that because a
/// comparison allows many times each bound, which would here hide errors of several per cent.
constexpr float coarseUlps = 2048;
constexpr float coarseAbsolute = 0x1p-13F;

/// What unsafe maths does to a function's bound.
enum class Family : unsigned char { Algebraic, Exponential, Logarithm, Power, Other };

struct Entry {
  std::string_view name;
  float ulps;
  Family family = Family::Other;
};

constexpr auto entries = std::to_array<Entry>({
    {"acos", 4},
    {"acosh", 4},
    {"acospi", 5},
    {"asin", 4},
    {"asinh", 4},
    {"asinpi", 5},
    {"atan", 5},
    {"atan2", 6},
    {"atan2pi", 6},
    {"atanh", 5},
    {"atanpi", 5},
    {"cbrt", 2, Family::Power},
    {"cos", 4},
    {"cosh", 4},
    {"cospi", 4},
    {"degrees", 2, Family::Algebraic},
    {"distance", 10, Family::Algebraic},
    {"divide", 2.5, Family::Algebraic},
    {"erf", 16},
    {"erfc", 16},
    {"exp", 3, Family::Exponential},
    {"exp10", 3, Family::Exponential},
    {"exp2", 3, Family::Exponential},
    {"expm1", 3},
    {"hypot", 4, Family::Algebraic},
    {"length", 5, Family::Algebraic},
    {"log", 3, Family::Logarithm},
    {"log10", 3, Family::Logarithm},
    {"log1p", 2, Family::Logarithm},
    {"log2", 3, Family::Logarithm},
    {"normalize", 6, Family::Algebraic},
    {"pow", 16, Family::Power},
    {"pown", 16, Family::Power},
    {"powr", 16, Family::Power},
    {"radians", 2, Family::Algebraic},
    {"recip", 2.5, Family::Algebraic},
    {"rootn", 16, Family::Power},
    {"rsqrt", 2, Family::Algebraic},
    {"sin", 4},
    {"sincos", 4},
    {"sinh", 4},
    {"sinpi", 4},
    {"sqrt", 3, Family::Algebraic},
    {"tan", 5},
    {"tanh", 5},
    {"tanpi", 6},
    {"tgamma", 16, Family::Power},
});

ErrorBound relaxed(const Entry& entry) {
  switch (entry.family) {
  case Family::Algebraic: return {entry.ulps};
  case Family::Exponential: return {entry.ulps, 0, 2};
  case Family::Logarithm: return {entry.ulps, 0x1p-21F};
  case Family::Power: return {coarseUlps};
  default: return {coarseUlps, coarseAbsolute, 2};
  }
}

/// Those that are defined by a formula or by an order of summation.
std::optional<ErrorBound> boundOfFormula(std::string_view name, bool unsafe) {
  if (name == "dot" || name == "cross")
    return ErrorBound{1, 0, 2};
  if (name == "mix")
    return ErrorBound{1, 0, 2, true};
  if (name == "smoothstep")
    return ErrorBound{4, 2.5e-6F, 2};
  if (name.starts_with("lgamma"))
    return ErrorBound{16, 0x1p-20F, 2, true};
  if (name.find("_group_") != std::string_view::npos && (name.ends_with("_add") || name.ends_with("_mul")))
    return ErrorBound{8, 0, 16};
  if (unsafe && (name == "fmod" || name == "remainder" || name == "fma" || name == "fdim"))
    return ErrorBound{1, 0, 2};
  return std::nullopt;
}

} // namespace

std::optional<ErrorBound> errorBoundOf(std::string_view builtIn, bool unsafe) {
  const bool isNative = builtIn.starts_with("native_");
  const bool isCoarse = isNative || builtIn.starts_with("half_") || builtIn.starts_with("fast_");
  const auto* entry = std::ranges::find(entries, builtIn.substr(isCoarse ? builtIn.find('_') + 1 : 0), &Entry::name);
  if (entry == entries.end())
    return boundOfFormula(builtIn, unsafe);
  if (!isCoarse)
    return unsafe ? relaxed(*entry) : ErrorBound{entry->ulps};
  const bool hasZeros = entry->family == Family::Logarithm || entry->family == Family::Other;
  return ErrorBound{coarseUlps, hasZeros ? coarseAbsolute : 0, 2, isNative};
}

} // namespace clarify::compiler

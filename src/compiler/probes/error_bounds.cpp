#include "compiler/probes/error_bounds.hpp"

#include <algorithm>
#include <array>

namespace clarify::compiler {
namespace {

/// Stands for the specification's 8192 ulps, and `coarseAbsolute` for its 2^-11. They are a quarter of that because a
/// comparison allows many times each bound, which would here hide errors of several per cent.
constexpr float coarseUlps = 2048;
constexpr float coarseAbsolute = 0x1p-13F;

struct Entry {
  std::string_view name;
  float ulps;
  /// Whether its coarse forms have an absolute error, which they do if the function has zeros.
  bool isAbsoluteIfCoarse = true;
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
    {"cbrt", 2, false},
    {"cos", 4},
    {"cosh", 4},
    {"cospi", 4},
    {"degrees", 2, false},
    {"distance", 10, false},
    {"divide", 2.5, false},
    {"erf", 16},
    {"erfc", 16},
    {"exp", 3, false},
    {"exp10", 3, false},
    {"exp2", 3, false},
    {"expm1", 3},
    {"hypot", 4, false},
    {"length", 5, false},
    {"log", 3},
    {"log10", 3},
    {"log1p", 2},
    {"log2", 3},
    {"normalize", 6, false},
    {"pow", 16, false},
    {"pown", 16, false},
    {"powr", 16, false},
    {"radians", 2, false},
    {"recip", 2.5, false},
    {"rootn", 16, false},
    {"rsqrt", 2, false},
    {"sin", 4},
    {"sincos", 4},
    {"sinh", 4},
    {"sinpi", 4},
    {"sqrt", 3, false},
    {"tan", 5},
    {"tanh", 5},
    {"tanpi", 6},
    {"tgamma", 16, false},
});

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
  // Drivers take unsafe maths as leave to use their native functions, whatever the specification's table for it says.
  if (!isCoarse && !unsafe)
    return ErrorBound{entry->ulps};
  return ErrorBound{coarseUlps, entry->isAbsoluteIfCoarse ? coarseAbsolute : 0, 2, isNative};
}

/// With unsafe maths it may be a product with a reciprocal of 12 bits, which a comparison's margin makes of this.
float divisionUlps(bool unsafe) { return unsafe ? 128 : 2.5; }

Domain domainOf(std::string_view builtIn) {
  const auto isAmong = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(names, [&](std::string_view name) { return builtIn == name; });
  };
  if (isAmong({"dot", "cross", "length", "distance", "normalize", "mix", "smoothstep"}) || builtIn.starts_with("fast_"))
    return Domain::Moderate;
  return isAmong({"min", "max", "clamp", "step"}) || builtIn.find("_group_") != std::string_view::npos ? Domain::Numbers
                                                                                                       : Domain::All;
}

} // namespace clarify::compiler

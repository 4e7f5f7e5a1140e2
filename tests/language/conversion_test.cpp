// Conversions against the processor's own, with its rounding mode set.
#include "language/element_wise.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <random>

namespace clarify::test {
namespace {

using testing::ElementsAre;

struct Rounding {
  const char* suffix;
  int mode;
};

constexpr Rounding roundings[] = {
    {"_rte", FE_TONEAREST}, {"_rtz", FE_TOWARDZERO}, {"_rtp", FE_UPWARD}, {"_rtn", FE_DOWNWARD}};

/// Values at and near each power of two, where every type's range and precision ends.
template <class T> std::vector<T> makeValues() {
  std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed)
  std::vector<T> values;
  for (int bit = 0; bit < 64; ++bit) {
    for (const std::uint64_t offset : {0UL, 1UL, -1UL, 3UL, random() >> (63 - bit)}) {
      const std::uint64_t magnitude = (1UL << bit) + offset;
      values.push_back(static_cast<T>(magnitude));
      if constexpr (std::is_integral_v<T>)
        values.push_back(static_cast<T>(-magnitude));
      else
        values.push_back(-static_cast<T>(magnitude));
    }
  }
  if constexpr (std::is_floating_point_v<T>) {
    for (std::size_t i = values.size(); i-- > 0;)
      values.insert(values.end(), {values[i] / 2, values[i] * T{0x1p-140}, values[i] * T{0x1p70}});
    values.insert(values.end(), {INFINITY, -INFINITY, NAN});
  }
  return values;
}

template <class To> To convertExactly(long double value, int mode) {
  using Limits = std::numeric_limits<To>;
  const volatile long double operand = value;
  std::fesetround(mode);
  volatile To result = 0;
  if constexpr (std::is_floating_point_v<To>)
    result = static_cast<To>(operand);
  else if (!std::isnan(value))
    result = static_cast<To>(std::clamp<long double>(rintl(operand), Limits::min(), Limits::max()));
  std::fesetround(FE_TONEAREST);
  return result;
}

template <class From, class To> void expectExact() {
  const std::vector<From> values = makeValues<From>();
  for (const Rounding& rounding : roundings) {
    const std::string expression = fmt::format("convert_{}2{}{}(({}2)(0, x)).y", typeName<To>,
                                               std::is_integral_v<To> ? "_sat" : "", rounding.suffix, typeName<From>);
    const std::vector<To> results = evaluate<To>(expression, values);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const To expected = convertExactly<To>(values[i], rounding.mode);
      ASSERT_TRUE(results[i] == expected || (std::isnan(results[i]) && std::isnan(expected)))
          << fmt::format("{} of {} gave {}, not {}", expression, values[i], results[i], expected);
    }
    if (std::is_integral_v<From> && std::is_integral_v<To>)
      break;
  }
}

template <class From, class... To> void expectExactTo() { (expectExact<From, To>(), ...); }

TEST(Conversion, FloatingToIntegerSaturates) {
  expectExactTo<float, std::uint8_t, std::int32_t, std::uint64_t>();
  expectExactTo<double, std::uint32_t, std::int64_t>();
}

TEST(Conversion, ToFloatingRoundsAsAsked) {
  expectExactTo<std::int32_t, float>();
  expectExactTo<std::int64_t, float, double>();
  expectExactTo<std::uint64_t, float, double>();
  expectExactTo<double, float>();
}

TEST(Conversion, IntegerToIntegerSaturates) {
  expectExactTo<std::int8_t, std::uint8_t, std::uint64_t>();
  expectExactTo<std::int64_t, std::int16_t, std::uint32_t, std::uint64_t>();
  expectExactTo<std::uint32_t, std::int8_t, std::int32_t, std::int64_t>();
}

TEST(Conversion, DoubleToHalfRoundsOnce) {
  // The first is just above a tie, which a float cannot tell from the tie itself.
  const std::vector<double> values{1 + 0x1p-11 + 0x1p-40, -1e-30, 1e30};
  EXPECT_THAT(evaluate<std::uint16_t>("as_ushort(convert_half(x))", values), ElementsAre(0x3c01, 0x8000, 0x7c00));
  EXPECT_THAT(evaluate<std::uint16_t>("as_ushort((half)x)", values), ElementsAre(0x3c01, 0x8000, 0x7c00));
  EXPECT_THAT(evaluate<std::uint16_t>("as_ushort(convert_half_rtn(x))", values), ElementsAre(0x3c00, 0x8001, 0x7bff));
}

} // namespace
} // namespace clarify::test

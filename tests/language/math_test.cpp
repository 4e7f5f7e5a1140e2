// Each maths function against libm's long double one, on seeded values of every magnitude and on the special ones.
#include "language/element_wise.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>
#include <random>

namespace clarify::test {
namespace {

using Wide = long double;
using testing::ElementsAre;

constexpr Wide pi = std::numbers::pi_v<Wide>;

Wide sinPi(Wide x) {
  const Wide turn = remainderl(x, 2);
  const Wide folded = fabsl(turn) > 0.5 ? copysignl(1, turn) - turn : turn;
  return folded == 0 ? copysignl(0, x) : sinl(folded * pi);
}

Wide cosPi(Wide x) { return sinl((0.5L - fabsl(remainderl(x, 2))) * pi); }

Wide powr(Wide x, Wide y) {
  const bool isUndefined =
      !(x >= 0) || std::isnan(y) || (y == 0 && (x == 0 || std::isinf(x))) || (x == 1 && std::isinf(y));
  return isUndefined ? NAN : powl(fabsl(x), y);
}

struct Function {
  const char* expression;
  double maxUlps;
  std::function<Wide(Wide, Wide)> exact;
};

Function unary(const char* expression, double maxUlps, Wide (*exact)(Wide)) {
  return {expression, maxUlps, [exact](Wide x, Wide) { return exact(x); }};
}

const Function functions[] = {
    unary("acos(x)", 4, acosl),
    unary("acosh(x)", 4, acoshl),
    unary("asin(x)", 4, asinl),
    unary("asinh(x)", 4, asinhl),
    unary("asinpi(x)", 5, [](Wide x) { return asinl(x) / pi; }),
    unary("atan(x)", 5, atanl),
    unary("atanh(x)", 5, atanhl),
    unary("cbrt(x)", 2, cbrtl),
    unary("cos(x)", 4, cosl),
    unary("cosh(x)", 4, coshl),
    unary("cospi(x)", 4, cosPi),
    unary("erf(x)", 16, erfl),
    unary("erfc(x)", 16, erfcl),
    unary("exp(x)", 3, expl),
    unary("exp2(x)", 3, exp2l),
    unary("exp10(x)", 3, exp10l),
    unary("expm1(x)", 3, expm1l),
    unary("ldexp(x, -140)", 0.5, [](Wide x) { return ldexpl(x, -140); }),
    unary("ldexp(x, -1050)", 0.5, [](Wide x) { return ldexpl(x, -1050); }),
    unary("log(x)", 3, logl),
    unary("log2(x)", 3, log2l),
    unary("log10(x)", 3, log10l),
    unary("log1p(x)", 2, log1pl),
    unary("pow(x, 3)", 2, [](Wide x) { return x * x * x; }),
    unary("pown(x, -7)", 16, [](Wide x) { return powl(x, -7); }),
    unary("rootn(x, -1)", 16, [](Wide x) { return 1 / x; }),
    unary("rsqrt(x)", 2, [](Wide x) { return 1 / sqrtl(x); }),
    unary("sin(x)", 4, sinl),
    unary("sinh(x)", 4, sinhl),
    unary("sinpi(x)", 4, sinPi),
    unary("tan(x)", 5, tanl),
    unary("tanh(x)", 5, tanhl),
    unary("tanpi(x)", 6, [](Wide x) { return sinPi(x) / cosPi(x); }),
    unary("tgamma(x)", 16, tgammal),
    {"atan2(x, y)", 6, atan2l},
    {"atan2pi(x, y)", 6, [](Wide x, Wide y) { return atan2l(x, y) / pi; }},
    {"fmod(x, y)", 0, fmodl},
    {"hypot(x, y)", 4, hypotl},
    {"pow(x, y)", 16, powl},
    {"powr(x, y)", 16, powr},
    {"remainder(x, y)", 0, remainderl},
};

template <class T> struct Operands {
  std::vector<T> xs;
  std::vector<T> ys;
};

template <class T> Operands<T> makeOperands() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> special{0,
                         0.5,
                         1,
                         1.5,
                         2,
                         3,
                         89.4F,
                         710.4F,
                         3e9F,
                         std::log(Limits::max()),
                         1 + Limits::epsilon(),
                         Limits::denorm_min(),
                         Limits::min(),
                         Limits::max(),
                         Limits::infinity(),
                         Limits::quiet_NaN()};
  for (std::size_t i = special.size(); i-- > 0;)
    special.push_back(-special[i]);

  Operands<T> operands;
  for (const T x : special) {
    operands.xs.insert(operands.xs.end(), special.size(), x);
    operands.ys.insert(operands.ys.end(), special.begin(), special.end());
  }
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
  const auto draw = [&] {
    const bool isExtreme = random() % 4 == 0;
    const int exponent = std::uniform_int_distribution(isExtreme ? Limits::min_exponent - Limits::digits : -4,
                                                       isExtreme ? Limits::max_exponent : 11)(random);
    return std::ldexp(std::uniform_real_distribution<T>(-1, 1)(random), exponent);
  };
  while (operands.xs.size() < 8192) {
    operands.xs.push_back(draw());
    operands.ys.push_back(draw());
  }
  return operands;
}

template <class T> double ulpsOff(T actual, Wide exact) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(actual) || std::isnan(exact))
    return std::isnan(actual) && std::isnan(exact) ? 0 : INFINITY;
  if (actual == static_cast<T>(exact))
    return std::signbit(actual) == std::signbit(exact) ? 0 : INFINITY;
  const int exponent = std::clamp(ilogbl(exact), Limits::min_exponent - 1, Limits::max_exponent - 1);
  const Wide finite = std::isinf(actual) ? copysignl(ldexpl(1, Limits::max_exponent), actual) : actual;
  return static_cast<double>(fabsl(ldexpl(finite - exact, Limits::digits - 1 - exponent)));
}

template <class T> void expectWithinBound(const Function& function) {
  static const Operands<T> operands = makeOperands<T>();
  const std::vector<T> results = evaluate<T>(function.expression, operands.xs, operands.ys);
  for (std::size_t i = 0; i < results.size(); ++i)
    ASSERT_LE(ulpsOff(results[i], function.exact(operands.xs[i], operands.ys[i])), function.maxUlps)
        << fmt::format("{} gave {} for {} x = {}, y = {}", function.expression, results[i], typeName<T>, operands.xs[i],
                       operands.ys[i]);
}

TEST(Math, FloatFunctionsAreWithinTheirBounds) {
  for (const Function& function : functions)
    expectWithinBound<float>(function);
}

TEST(Math, DoubleFunctionsAreWithinTheirBounds) {
  for (const Function& function : functions)
    expectWithinBound<double>(function);
}

TEST(Math, FamiliarValuesAreExact) {
  EXPECT_THAT(run<float>(R"(kernel void k(global float8* out) {
      const float zero = out->x;
      *out = (float8)(cos(zero), cospi(zero), sin(zero + M_PI_2_F), exp(zero), log2(zero + 8), log10(zero + 1000),
                      pow(zero - 7, 2), pow(zero + 2, 10));
    })",
                         8),
              ElementsAre(1, 1, 1, 1, 3, 3, 49, 1024));
  EXPECT_THAT(evaluate<float>("log10(x)", std::vector<float>{1, 10, 100, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}),
              ElementsAre(0, 1, 2, 4, 5, 6, 7, 8, 9));
  EXPECT_THAT(evaluate<double>("pow(x, y)", std::vector{-DBL_MAX}, std::vector{1.0}), ElementsAre(-DBL_MAX));
}

template <class T> void expectSameAloneAndTogether(const char* expression) {
  const Operands<T> operands = makeOperands<T>();
  const std::vector<T> together = evaluate<T>(expression, operands.xs, operands.ys);
  const std::vector<T> reversed = evaluate<T>(expression, std::vector(operands.xs.rbegin() + 3, operands.xs.rend()),
                                              std::vector(operands.ys.rbegin() + 3, operands.ys.rend()),
                                              {.global = {operands.xs.size() - 3}, .local = {1}});
  for (std::size_t i = 0; i < reversed.size(); ++i)
    ASSERT_EQ(ulpsOff(together[i], reversed[reversed.size() - 1 - i]), 0) << expression << " of " << operands.xs[i];
}

TEST(Math, AResultDependsOnNoOtherWorkItem) {
  for (const char* expression : {"sin(x)", "pow(x, y)", "rsqrt(x)"}) {
    expectSameAloneAndTogether<float>(expression);
    expectSameAloneAndTogether<double>(expression);
  }
}

TEST(Math, SecondResultsReachEveryAddressSpace) {
  EXPECT_THAT(run<float>(R"(kernel void k(global float* out) {
      local int2 exponents;
      int quotient;
      vstore2(fract((float2)(1.25f, -0.25f), (global float2*)out), 1, out);
      vstore2(frexp((float2)(8, 0x1p-140f), &exponents) + convert_float2(exponents), 2, out);
      out[6] = remquo(1e10f, -3.0f, &quotient);
      out[7] = quotient;
    })",
                         8),
              ElementsAre(1, -1, 0.25, 0.75, 4.5, -138.5, 1, -(3333333333 % 128)));
}

TEST(Math, HalfFunctionsRoundOnce) {
  const std::vector<std::uint16_t> one{0x3c00};
  EXPECT_THAT(evaluate<std::uint16_t>("as_ushort(exp((half2)as_half(x)).y)", one), ElementsAre(0x4170));
  EXPECT_THAT(evaluate<std::uint16_t>("as_ushort(nextafter(as_half(x), (half)0))", one), ElementsAre(0x3bff));
  EXPECT_THAT(evaluate<int>("isnormal(as_half(x))", std::vector<std::uint16_t>{0x03ff, 0x0400}), ElementsAre(0, 1));
}

TEST(Math, ReducedAccuracyStaysInRangeForHugeArguments) {
  EXPECT_THAT(evaluate<float>("half_cos(x)", std::vector{0x1.f6cp+25F}),
              ElementsAre(testing::FloatNear(-0.90853, 1e-3)));
}

TEST(Math, RelationsAreOneForScalarsAndAllOnesForVectors) {
  const std::vector<double> values{NAN, 2};
  EXPECT_THAT(evaluate<std::int64_t>("isnan(x)", values), ElementsAre(1, 0));
  EXPECT_THAT(evaluate<std::int64_t>("isnan((double3)(0, 0, x)).z", values), ElementsAre(-1, 0));
}

TEST(Math, FlushingDenormalsSparesNormalResults) {
  const auto flushing = [](const std::string& expression, double x) {
    const Device device;
    const auto value = device.upload<double>({x});
    const std::string source = "kernel void k(global double* p) { const double x = *p; *p = " + expression + "; }";
    device.launch(device.build(source, "-cl-denorms-are-zero").kernel("k"), {.global = {1}}, value);
    return device.read(value)[0];
  };
  EXPECT_EQ(flushing("fmod((float)x, 0x1.2ae612p-123f)", 0x1.91e706p-33), 0x1.129442p-123);
  EXPECT_EQ(flushing("fmod(x, 0x1.01fe879221b14p-1012)", 0x1.fbc3a674764dcp+698), 0x1.01d46b1b0db74p-1012);
  EXPECT_EQ(flushing("tan(x)", 0x1.04p-1022), 0x1.04p-1022);
  EXPECT_EQ(flushing("log2(x)", 0x1p-1028), -1028);
  EXPECT_LE(ulpsOff<float>(flushing("erfc((float)x)", 0x1.0f4p+3), erfcl(0x1.0f4p+3)), 16);
}

} // namespace
} // namespace clarify::test

/* The double exp, log, powers and ldexp, as straight-line code without tables. The polynomials are Taylor's. */
#include "math.h"

#define LN2_LOW 0x1.abc9e3b39803fp-56
#define DOUBLE_ROUNDER 0x1.8p52

PURE double __clarify_math_pow_d_u10(double x, double y);

static double powerOfTwo(long n) { return as_double((n + 1023) << 52); }

/* e^r * 2^n for |r| <= ln(2) / 2, where `rounded` is n + DOUBLE_ROUNDER. */
static double scaledExp(double r, double rounded) {
  const double nearOne = POLYNOMIAL(r, 1, 1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320,
                                    1. / 362880, 1. / 3628800, 1. / 39916800, 1. / 479001600, 1. / 6227020800);
  const long n = as_long(rounded) - as_long(DOUBLE_ROUNDER);
  return nearOne * powerOfTwo(n >> 1) * powerOfTwo(n - (n >> 1));
}

double OVERLOAD exp(double x) {
  x = limit(x, -746.0, 710.0);
  const double rounded = FMA(x, M_LOG2E, DOUBLE_ROUNDER), n = rounded - DOUBLE_ROUNDER;
  return scaledExp(FMA(n, -LN2_LOW, FMA(n, -M_LN2, x)), rounded);
}

/* A positive normal x is (1 + f) * 2^n, where 1 + f is between the roots of 1/2 and 2. */
static bool isPositiveNormal(double x) { return (x >= DBL_MIN) & (x < INFINITY); }
static long exponentOf(double x) { return (as_long(x) - as_long(M_SQRT1_2)) >> 52; }
static double fractionOf(double x) { return as_double(as_long(x) - (exponentOf(x) << 52)) - 1; }
static double asReal(long n) { return as_double(as_long(DOUBLE_ROUNDER) + n) - DOUBLE_ROUNDER; }

/* (2 atanh(s) - 2s - 2s^3 / 3) / s^5 */
static double atanhTail(double square) {
  return POLYNOMIAL(square, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13, 2. / 15, 2. / 17, 2. / 19, 2. / 21, 2. / 23);
}

/* With s = f / (2 + f), log(1 + f) is 2 atanh(s), and 2s is f - sf. */
double OVERLOAD log(double x) {
  double offset = 0;
  if (RARELY(!isPositiveNormal(x))) {
    offset = x == 0 ? -INFINITY : x < 0 ? NAN : x < DBL_MIN ? -52 : x;
    x *= 0x1p52;
  }
  const double f = fractionOf(x), s = f / (2 + f), square = s * s;
  const double tail = FMA(square, atanhTail(square), 2. / 3);
  return FMA(asReal(exponentOf(x)) + offset, M_LN2, FMA(s, FMA(square, tail, -f), f));
}

/* As the float `power`, but exponents are eight times as large, so the series' second term too is carried exactly. */
static double power(double x, double y) {
  const double first = 0x1.71547652b82fep+1, firstLow = 0x1.777d0ffda0d24p-55;   // 2 / ln(2)
  const double second = 0x1.ec709dc3a03fdp-1, secondLow = 0x1.d27f05548af0cp-55; // A third of that.
  const double f = fractionOf(x), n = asReal(exponentOf(x)), reciprocal = 1 / (2 + f);
  const double s = f * reciprocal, sLow = FMA(-s, f, FMA(s, -2.0, f)) * reciprocal;
  const double square = s * s, cube = square * s, cubeLow = FMA(FMA(s, s, -square), s, FMA(square, s, -cube));

  const double linear = FMA(s, first, n), high = FMA(cube, second, linear);
  const double roundingErrors = FMA(s, first, n - linear) + FMA(cube, second, linear - high);
  const double lowParts = FMA(sLow, POLYNOMIAL(square, first, first, first), FMA(s, firstLow, cubeLow * second));
  const double low = FMA(cube, FMA(square * M_LOG2E, atanhTail(square), secondLow), roundingErrors + lowParts);

  const double rounded = limit(y * (high + low), -1077.0, 1026.0) + DOUBLE_ROUNDER;
  return scaledExp(limit(FMA(y, low, FMA(y, high, DOUBLE_ROUNDER - rounded)), -1.0, 1.0) * M_LN2, rounded);
}

double OVERLOAD pow(double x, double y) {
  double result = power(ABS(x), y);
  if (RARELY(!isPositiveNormal(x) | !(ABS(y) < INFINITY))) {
    // SLEEF overflows a millionth too early, so it is left only the operands that `power` cannot take.
    const double special = __clarify_math_pow_d_u10(x, y);
    const bool onlySignIsNew = isPositiveNormal(-x) && ABS(y) < INFINITY && special == special;
    result = onlySignIsNew ? __builtin_copysign(result, special) : special;
  }
  return y == 2 ? x * x : result;
}

double OVERLOAD pown(double x, int n) { return pow(x, (double)n); }

double OVERLOAD powr(double x, double y) {
  const bool isUndefined =
      !(x >= 0) || y != y || (y == 0 && (x == 0 || x == INFINITY)) || (x == 1 && ABS(y) == INFINITY);
  const double result = pow(ABS(x), y);
  return isUndefined ? NAN : result;
}

/* Only the last product can round, unless the result is zero anyway. */
double OVERLOAD ldexp(double x, int exponent) {
  const int last = clamp(exponent, -1022, 1023), second = clamp(exponent - last, -1022, 1023);
  return x * powerOfTwo(clamp(exponent - last - second, -1022, 1023)) * powerOfTwo(second) * powerOfTwo(last);
}

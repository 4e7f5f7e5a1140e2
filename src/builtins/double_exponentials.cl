/* The double exponentials, logarithms and powers, as straight-line code without tables. Fractions are Taylor's. */
#include "math.h"

#define LN2_LOW 0x1.abc9e3b39803fp-56
#define DOUBLE_ROUNDER 0x1.8p52

PURE double __clarify_math_pow_d_u10(double x, double y);

static double powerOfTwo(long n) { return as_double((n + 1023) << 52); }

/* (e^r - 1 - r) / r^2 for |r| <= ln(2) / 2 */
static double expTail(double r) {
  return POLYNOMIAL(r, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320, 1. / 362880, 1. / 3628800,
                    1. / 39916800, 1. / 479001600, 1. / 6227020800);
}

/* `rounded` is n + DOUBLE_ROUNDER. */
static long integerIn(double rounded) { return as_long(rounded) - as_long(DOUBLE_ROUNDER); }

/* e^r * 2^n */
static double scaledExp(double r, double rounded) {
  const long n = integerIn(rounded);
  return POLYNOMIAL(r, 1, 1, expTail(r)) * powerOfTwo(n >> 1) * powerOfTwo(n - (n >> 1));
}

/* x as n ln(2) + r. */
typedef struct {
  double rounded;
  double r;
} Reduced;

static Reduced reduce(double x) {
  const double rounded = FMA(x, M_LOG2E, DOUBLE_ROUNDER), n = rounded - DOUBLE_ROUNDER;
  return (Reduced){rounded, FMA(n, -LN2_LOW, FMA(n, -M_LN2, x))};
}

double OVERLOAD exp(double x) {
  const Reduced reduced = reduce(limit(x, -746.0, 710.0));
  return scaledExp(reduced.r, reduced.rounded);
}

/* Half of 2^n is finite for every n that gives a finite result. */
double OVERLOAD expm1(double x) {
  const Reduced reduced = reduce(limit(x, -40.0, 710.0));
  const double r = reduced.r, nearZero = FMA(r * r, expTail(r), r),
               halfPower = powerOfTwo(integerIn(reduced.rounded) - 1);
  return reduced.rounded == DOUBLE_ROUNDER ? __builtin_copysign(nearZero, x)
                                           : 2 * FMA(nearZero, halfPower, halfPower - 0.5);
}

/* e^|x| / 2, which is finite a little further than e^|x|. */
static double halfExp(double x) {
  const Reduced reduced = reduce(limit(ABS(x), 0.0, 711.0));
  return scaledExp(reduced.r, reduced.rounded - 1);
}

double OVERLOAD cosh(double x) { return halfExp(x) + 0.25 / halfExp(x); }

double OVERLOAD sinh(double x) {
  const double square = x * x, large = halfExp(x) - 0.25 / halfExp(x);
  const double tail = POLYNOMIAL(square, 1. / 6, 1. / 120, 1. / 5040, 1. / 362880, 1. / 39916800, 1. / 6227020800,
                                 1. / 1307674368000, 1. / 355687428096000);
  return __builtin_copysign(square < 1 ? FMA(x * square, tail, x) : large, x);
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

/* Where the logarithm is not finite, the exponent is that logarithm. */
typedef struct {
  double fraction;
  double exponent;
} Factors;

static Factors factor(double x) {
  double offset = 0;
  if (RARELY(!isPositiveNormal(x))) {
    offset = x == 0 ? -INFINITY : x < 0 ? NAN : x < DBL_MIN ? -52 : x;
    x *= 0x1p52;
  }
  return (Factors){fractionOf(x), asReal(exponentOf(x)) + offset};
}

/* log(1 + f) + addend - f. With s = f / (2 + f), log(1 + f) is 2 atanh(s), and 2s is f - sf. */
static double logTail(double f, double addend) {
  const double s = f / (2 + f), square = s * s;
  return FMA(s, FMA(square, FMA(square, atanhTail(square), 2. / 3), -f), addend);
}

double OVERLOAD log(double x) {
  const Factors factors = factor(x);
  return FMA(factors.exponent, M_LN2, logTail(factors.fraction, factors.fraction));
}

/* The rounding error of 1 + x goes in through the logarithm's slope. */
double OVERLOAD log1p(double x) {
  const double sum = 1 + x, correction = (x - (sum - 1)) / sum;
  const Factors factors = factor(sum);
  const double f = factors.fraction, small = FMA(factors.exponent, LN2_LOW, correction == correction ? correction : 0);
  return __builtin_copysign(FMA(factors.exponent, M_LN2, f + logTail(f, small)), x);
}

/* |x| is m * 8^n. One step of Newton's method mends an estimate of 1 / cbrt(m), and another the root made from it. */
double OVERLOAD cbrt(double x) {
  const Factors factors = factor(ABS(x));
  const double rounded = FMA(factors.exponent, 1. / 3, DOUBLE_ROUNDER);
  const double left = FMA(rounded - DOUBLE_ROUNDER, -3.0, factors.exponent), f = factors.fraction;
  const double m = (1 + f) * POLYNOMIAL(left, 1, 0.75, 0.25);
  const double estimate = POLYNOMIAL(f, 0x1.0000408a5275cp+0, -0x1.55425dcb19e69p-2, 0x1.c5d8e5af66091p-3,
                                     -0x1.6813881d55745p-3, 0x1.4888ca4325916p-3, -0x1.baa1a97752ad5p-4) *
                          POLYNOMIAL(left, 1, -0x1.dd68e9bbaedb2p-3, 0x1.b744985853540p-6);
  const double inverse = FMA(FMA(-m * estimate, estimate * estimate, 1.0), estimate * (1. / 3), estimate);
  const double root = m * inverse * inverse,
               mended = FMA(FMA(-root * root, root, m), inverse * inverse * (1. / 3), root);
  return ABS(factors.exponent) < INFINITY ? __builtin_copysign(mended * powerOfTwo(integerIn(rounded)), x) : x;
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
  return orSmallPower(result, x, y);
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

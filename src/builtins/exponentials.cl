/* The float exponentials, logarithms and powers, as straight-line code without tables. */
#include "math.h"

#define LN2_HIGH 0x1.62e43p-1f
#define LN2_LOW -0x1.05c61p-29f
/* Both parts are positive, so that an infinite multiple of them stays infinite. */
#define LOG10_2_HIGH 0x1.344134p-2f
#define LOG10_2_LOW 0x1.09f7ap-26f
#define LOG2_10 0x1.a934fp+1f

/* x * 2^n, where `rounded` is n + ROUNDER. Two factors reach both the denormals and infinity. */
static float scale(float x, float rounded) {
  const int n = as_int(rounded) - as_int(ROUNDER) + 2 * 127;
  const int first = n >> 1;
  return x * as_float(first << 23) * as_float((n - first) << 23);
}

/* For |r| <= ln(2) / 2 */
static float expNearZero(float r) {
  return POLYNOMIAL(r, 1.0f, 0x1.fffff6p-1f, 0x1.fffdc2p-2f, 0x1.555a7cp-3f, 0x1.573ba8p-5f, 0x1.0fa342p-7f);
}

/* For |r| <= 1/2 */
static float exp2NearZero(float r) {
  return POLYNOMIAL(r, 1.0f, 0x1.62e43p-1f, 0x1.ebfbdcp-3f, 0x1.c6af7cp-5f, 0x1.3b2dep-7f, 0x1.5f083p-10f,
                    0x1.416b6p-13f);
}

/* x as n ln(2) + r, with n + ROUNDER in `rounded`. */
typedef struct {
  float rounded;
  float r;
} Reduced;

static Reduced reduce(float x) {
  const float rounded = FMA(x, M_LOG2E_F, ROUNDER), n = rounded - ROUNDER;
  return (Reduced){rounded, FMA(n, -LN2_LOW, FMA(n, -LN2_HIGH, x))};
}

float OVERLOAD exp(float x) {
  const Reduced reduced = reduce(limit(x, -105.0f, 89.0f));
  return scale(expNearZero(reduced.r), reduced.rounded);
}

/* Half of 2^n is finite for every n that gives a finite result. */
float OVERLOAD expm1(float x) {
  const Reduced reduced = reduce(limit(x, -20.0f, 89.0f));
  const float r = reduced.r, halfPower = as_float((as_int(reduced.rounded) + 126) << 23);
  const float nearZero =
      FMA(r * r, POLYNOMIAL(r, 0x1.fffffep-2f, 0x1.5554b4p-3f, 0x1.5556f2p-5f, 0x1.12256cp-7f, 0x1.6b9cdcp-10f), r);
  return reduced.rounded == ROUNDER ? __builtin_copysignf(nearZero, x) : 2 * FMA(nearZero, halfPower, halfPower - 0.5f);
}

float OVERLOAD exp2(float x) {
  x = limit(x, -151.0f, 129.0f);
  const float rounded = x + ROUNDER;
  return scale(exp2NearZero(x - (rounded - ROUNDER)), rounded);
}

float OVERLOAD exp10(float x) {
  x = limit(x, -46.0f, 39.0f);
  const float rounded = FMA(x, LOG2_10, ROUNDER), n = rounded - ROUNDER;
  return scale(exp2NearZero(FMA(n, -LOG10_2_LOW, FMA(n, -LOG10_2_HIGH, x)) * LOG2_10), rounded);
}

/* e^|x| / 2, which is finite a little further than e^|x|. */
static float halfExp(float x) {
  const Reduced reduced = reduce(limit(ABS(x), 0.0f, 90.0f));
  return scale(expNearZero(reduced.r), reduced.rounded - 1);
}

float OVERLOAD cosh(float x) { return halfExp(x) + 0.25f / halfExp(x); }

float OVERLOAD sinh(float x) {
  const float square = x * x, large = halfExp(x) - 0.25f / halfExp(x);
  const float small = FMA(x * square, POLYNOMIAL(square, 0x1.555598p-3f, 0x1.10f762p-7f, 0x1.ab41dep-13f), x);
  return __builtin_copysignf(square < 1 ? small : large, x);
}

float OVERLOAD tanh(float x) {
  const float square = x * x, magnitude = ABS(x);
  const float small =
      FMA(magnitude * square, POLYNOMIAL(square, -0x1.555452p-2f, 0x1.10cefcp-3f, -0x1.af7d36p-5f, 0x1.0d5176p-6f),
          magnitude);
  const float large = 1 - 2 / (exp(2 * limit(magnitude, 0.0f, 10.0f)) + 1);
  return __builtin_copysignf(magnitude < 0.55f ? small : large, x);
}

/* A number as (1 + fraction) * 2^exponent, where 1 + fraction is between the roots of 1/2 and 2. */
typedef struct {
  float fraction;
  float exponent;
} Factors;

static bool isPositiveNormal(float x) { return as_uint(x) - as_uint(FLT_MIN) < as_uint(INFINITY) - as_uint(FLT_MIN); }

static Factors factorNormal(float x) {
  const int exponent = (as_int(x) - as_int(M_SQRT1_2_F)) >> 23;
  return (Factors){as_float(as_int(x) - (exponent << 23)) - 1, exponent};
}

/* Where the logarithm is not finite, the exponent is that logarithm. */
static Factors factor(float x) {
  if (RARELY(!isPositiveNormal(x))) {
    const Factors scaled = factorNormal(x * 0x1p23f);
    const float exponent = x == 0 ? -INFINITY : x < 0 ? NAN : x < FLT_MIN ? scaled.exponent - 23 : x;
    return (Factors){scaled.fraction, exponent};
  }
  return factorNormal(x);
}

/* (log(1 + f) - f) / f^2 */
static float logTail(float f) {
  return POLYNOMIAL(f, -0x1.fffffap-2f, 0x1.5556f2p-2f, -0x1.0004acp-2f, 0x1.98d32ap-3f, -0x1.535b18p-3f,
                    0x1.317fa6p-3f, -0x1.250e42p-3f, 0x1.65f79p-4f);
}

static float logNearOne(float f) { return FMA(f * f, logTail(f), f); }

float OVERLOAD log(float x) {
  const Factors factors = factor(x);
  return FMA(factors.exponent, LN2_HIGH, logNearOne(factors.fraction));
}

float OVERLOAD log2(float x) {
  const Factors factors = factor(x);
  return FMA(logNearOne(factors.fraction), M_LOG2E_F, factors.exponent);
}

float OVERLOAD log10(float x) {
  const Factors factors = factor(x);
  const float f = factors.fraction;
  const float small = FMA(f * f * M_LOG10E_F, logTail(f), factors.exponent * LOG10_2_LOW);
  return FMA(factors.exponent, LOG10_2_HIGH, FMA(f, M_LOG10E_F, small));
}

/* The rounding error of 1 + x goes in through the logarithm's slope. */
float OVERLOAD log1p(float x) {
  const float sum = 1 + x, correction = (x - (sum - 1)) / sum;
  const Factors factors = factor(sum);
  const float f = factors.fraction, small = FMA(f * f, logTail(f), correction == correction ? correction : 0);
  return __builtin_copysignf(FMA(factors.exponent, LN2_HIGH, f + small), x);
}

/* One step of Newton's method mends the estimate. */
float OVERLOAD cbrt(float x) {
  const float estimate = __builtin_copysignf(exp2(log2(ABS(x)) * (1.0f / 3)), x);
  const float step = x / (estimate * estimate) - estimate;
  return step == step ? FMA(step, 1.0f / 3, estimate) : x;
}

/* x^y for a finite x > 0 and a finite y. The product y log2(x) needs about 30 bits, so the logarithm is carried as a
 * sum of two floats, from the series of 2 atanh(s) with s = f / (2 + f). */
static float power(Factors x, float y) {
  const float twoLog2EHigh = 0x1.715476p+1f, twoLog2ELow = 0x1.4ae0cp-25f;
  const float f = x.fraction, reciprocal = 1 / (2 + f);
  const float s = f * reciprocal, sLow = FMA(-s, f, FMA(s, -2.0f, f)) * reciprocal, square = s * s;

  const float high = FMA(s, twoLog2EHigh, x.exponent);
  const float tail = FMA(square, POLYNOMIAL(square, 0x1.ec70d2p-1f, 0x1.274c9ep-1f, 0x1.b93f5ap-2f), twoLog2ELow);
  const float roundingErrors =
      FMA(sLow, FMA(square, twoLog2EHigh, twoLog2EHigh), FMA(s, twoLog2EHigh, x.exponent - high));
  const float low = FMA(s, tail, roundingErrors);

  const float rounded = limit(y * (high + low), -152.0f, 130.0f) + ROUNDER;
  const float r = FMA(y, low, FMA(y, high, ROUNDER - rounded));
  return scale(exp2NearZero(limit(r, -1.0f, 1.0f)), rounded);
}

static bool isFinite(float x) { return ABS(x) < INFINITY; }

/* x^y for x >= 0, where x is 0 or either is not finite. */
static float extremePower(float x, float y) { return x != x || y != y ? NAN : (x > 1) == (y > 0) ? INFINITY : 0; }

float OVERLOAD pow(float x, float y) {
  const float magnitude = ABS(x);
  float result = power(factor(magnitude), y);
  if (RARELY(!isPositiveNormal(x) | !isFinite(y))) {
    if (x == 0 || !isFinite(x) || !isFinite(y))
      result = y == 0 || x == 1 || (x == -1 && y == y) ? 1 : extremePower(magnitude, y);
    const bool isInteger = __builtin_truncf(y) == y;
    if (isInteger && isOdd(y))
      result = __builtin_copysignf(result, x);
    else if (!isInteger && x < 0 && isFinite(x))
      result = NAN;
  }
  return orSmallPower(result, x, y);
}

float OVERLOAD powr(float x, float y) {
  float result = power(factor(x), y);
  if (RARELY(!(x > 0) | !isFinite(x) | !isFinite(y)))
    result = x < 0 || x == 1 || y == 0 ? NAN : extremePower(x, y);
  return result;
}

/* A float holds only exponents of up to 24 bits. */
float OVERLOAD pown(float x, int n) { return RARELY(abs(n) > 1 << 24) ? pown((double)x, n) : pow(x, (float)n); }

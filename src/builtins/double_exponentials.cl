/* The double exp, log and ldexp, as straight-line code without tables. The polynomials are Taylor's. */
#include "math.h"

#define LN2_LOW 0x1.abc9e3b39803fp-56

static double powerOfTwo(long n) { return as_double((n + 1023) << 52); }

double OVERLOAD exp(double x) {
  const double rounder = 0x1.8p52;
  x = limit(x, -746.0, 710.0);
  const double rounded = FMA(x, M_LOG2E, rounder), whole = rounded - rounder;
  const double r = FMA(whole, -LN2_LOW, FMA(whole, -M_LN2, x));
  const double nearOne = POLYNOMIAL(r, 1, 1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320,
                                    1. / 362880, 1. / 3628800, 1. / 39916800, 1. / 479001600, 1. / 6227020800);
  const long n = as_long(rounded) - as_long(rounder);
  return nearOne * powerOfTwo(n >> 1) * powerOfTwo(n - (n >> 1));
}

/* With x = (1 + f) * 2^n and s = f / (2 + f), log(1 + f) is 2 atanh(s), and 2s is f - sf. */
double OVERLOAD log(double x) {
  double offset = 0;
  if (RARELY(!(x >= DBL_MIN) | (x == INFINITY))) {
    offset = x == 0 ? -INFINITY : x < 0 ? NAN : x < DBL_MIN ? -52 : x;
    x *= 0x1p52;
  }
  const int n = (as_long(x) - as_long(M_SQRT1_2)) >> 52;
  const double f = as_double(as_long(x) - ((long)n << 52)) - 1, s = f / (2 + f), square = s * s;
  const double tail =
      POLYNOMIAL(square, 2. / 3, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13, 2. / 15, 2. / 17, 2. / 19, 2. / 21);
  return FMA(n + offset, M_LN2, FMA(s, FMA(square, tail, -f), f));
}

/* Only the last product can round, unless the result is zero anyway. */
double OVERLOAD ldexp(double x, int exponent) {
  const int last = clamp(exponent, -1022, 1023), second = clamp(exponent - last, -1022, 1023);
  return x * powerOfTwo(clamp(exponent - last - second, -1022, 1023)) * powerOfTwo(second) * powerOfTwo(last);
}

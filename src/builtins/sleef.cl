/* The functions that SLEEF does faster than libclc, whose tables become gathers, or that libclc gets wrong. */
#include "definitions.h"

#define FROM_SLEEF(Type, name, suffix)                                                                                 \
  PURE Type __clarify_math_##name##_##suffix(Type x);                                                                  \
  Type OVERLOAD name(Type x) { return __clarify_math_##name##_##suffix(x); }

FROM_SLEEF(double, exp, d_u10)
FROM_SLEEF(double, exp2, d_u10)
FROM_SLEEF(double, exp10, d_u10)
FROM_SLEEF(double, log, d_u10)
FROM_SLEEF(double, log2, d_u10)
FROM_SLEEF(double, log10, d_u10)
FROM_SLEEF(double, sin, d_u35)
FROM_SLEEF(double, cos, d_u35)
FROM_SLEEF(double, tan, d_u35)
FROM_SLEEF(double, tgamma, d_u10)
FROM_SLEEF(float, tgamma, f_u10)
FROM_SLEEF(float, erfc, f_u15)

PURE double __clarify_math_pow_d_u10(double x, double y);

double OVERLOAD pow(double x, double y) { return __clarify_math_pow_d_u10(x, y); }

double OVERLOAD powr(double x, double y) {
  const bool isUndefined = !(x >= 0) || y != y || (y == 0 && (x == 0 || x == INFINITY)) ||
                           (x == 1 && __builtin_fabs(y) == INFINITY);
  const double result = pow(__builtin_fabs(x), y);
  return isUndefined ? NAN : result;
}

double OVERLOAD sincos(double x, private double* cosine) {
  *cosine = cos(x);
  return sin(x);
}

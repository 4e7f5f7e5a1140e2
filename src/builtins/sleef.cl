/* The functions that SLEEF does faster than libclc, whose tables become gathers, or that libclc gets wrong. */
#include "math.h"

#define FROM_SLEEF(Type, name, suffix)                                                                                 \
  PURE Type __clarify_math_##name##_##suffix(Type x);                                                                  \
  Type OVERLOAD name(Type x) { return __clarify_math_##name##_##suffix(x); }

FROM_SLEEF(double, acos, d_u35)
FROM_SLEEF(double, asin, d_u35)
FROM_SLEEF(double, atan, d_u35)
FROM_SLEEF(double, exp2, d_u10)
FROM_SLEEF(double, exp10, d_u10)
FROM_SLEEF(double, sin, d_u35)
FROM_SLEEF(double, cos, d_u35)
FROM_SLEEF(double, tanh, d_u35)
FROM_SLEEF(double, lgamma, d_u10)
FROM_SLEEF(float, lgamma, f_u10)

/* For tiny operands or results these have steps that are denormal, which a kernel may flush. */
PURE double __clarify_math_log2_d_u10(double x);
PURE double __clarify_math_log10_d_u10(double x);
PURE double __clarify_math_tan_d_u35(double x);

double OVERLOAD log2(double x) {
  return __clarify_math_log2_d_u10(x < DBL_MIN ? x * 0x1p64 : x) - (x < DBL_MIN ? 64 : 0);
}

double OVERLOAD log10(double x) {
  return __clarify_math_log10_d_u10(x < DBL_MIN ? x * 1e20 : x) - (x < DBL_MIN ? 20 : 0);
}

double OVERLOAD tan(double x) { return ABS(x) < 0x1p-64 ? x : __clarify_math_tan_d_u35(x); }

PURE double __clarify_math_atan2_d_u35(double y, double x);

double OVERLOAD atan2(double y, double x) { return __clarify_math_atan2_d_u35(y, x); }

double OVERLOAD sincos(double x, private double* cosine) {
  *cosine = cos(x);
  return sin(x);
}

double OVERLOAD asinpi(double x) { return asin(x) / M_PI; }
double OVERLOAD atanpi(double x) { return atan(x) / M_PI; }

float OVERLOAD rootn(float x, int n) {
  const float magnitude = pow((double)ABS(x), 1.0 / n);
  return n % 2 != 0 ? __builtin_copysignf(magnitude, x) : n == 0 || x < 0 ? NAN : magnitude;
}

/* SLEEF does not give the sign of the gamma function. It is 0 at the poles. */
#define SIGNED_LGAMMA(Type)                                                                                            \
  static int OVERLOAD signOfGamma(Type x) {                                                                            \
    return x > 0 ? 1 : x == FLOOR(x) || x != x ? 0 : isOdd(FLOOR(x)) ? -1 : 1;                                         \
  }                                                                                                                    \
  Type OVERLOAD lgamma_r(Type x, private int* sign) {                                                                  \
    *sign = signOfGamma(x);                                                                                            \
    return lgamma(x);                                                                                                  \
  }

SIGNED_LGAMMA(float)
SIGNED_LGAMMA(double)

PURE double __clarify_math_tgamma_d_u10(double x);

/* Where the result is nearly denormal SLEEF loses digits and then the sign, so the recurrence moves x up. */
double OVERLOAD tgamma(double x) {
  if (RARELY(x < -168 && x != FLOOR(x))) {
    if (x < -190)
      return signOfGamma(x) * 0.0;
    double product = 1;
    for (; x < -168; ++x)
      product *= x;
    return __clarify_math_tgamma_d_u10(x) / product;
  }
  return __clarify_math_tgamma_d_u10(x);
}

float OVERLOAD tgamma(float x) { return tgamma((double)x); }

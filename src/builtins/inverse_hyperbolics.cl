/* The inverse hyperbolic functions, from log1p. */
#include "math.h"

/* Beyond `huge`, 1 + x is x, and x^2 may overflow. */
#define INVERSE_HYPERBOLICS(Type, huge)                                                                                \
  Type OVERLOAD asinh(Type x) {                                                                                        \
    const Type magnitude = ABS(x), excess = x * x / (1 + SQRT(FMA(x, x, (Type)1)));                                    \
    const Type doubling = magnitude > huge ? (Type)M_LN2 : 0;                                                          \
    return __builtin_elementwise_copysign(doubling + log1p(magnitude + (magnitude > huge ? 0 : excess)), x);           \
  }                                                                                                                    \
  Type OVERLOAD acosh(Type x) {                                                                                        \
    const Type aboveOne = x < 1 ? NAN : x - 1, root = SQRT(FMA(aboveOne, aboveOne, 2 * aboveOne));                     \
    return log1p(aboveOne + (x > huge ? 0 : root)) + (x > huge ? (Type)M_LN2 : 0);                                     \
  }                                                                                                                    \
  Type OVERLOAD atanh(Type x) { return __builtin_elementwise_copysign(log1p(2 * ABS(x) / (1 - ABS(x))) / 2, x); }

INVERSE_HYPERBOLICS(float, 0x1p25f)
INVERSE_HYPERBOLICS(double, 0x1p54)

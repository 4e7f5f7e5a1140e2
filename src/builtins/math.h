/* What the maths functions have in common. Polynomials are minimax fits of relative error, lowest power first. */
#pragma once

#include "definitions.h"

/* Adding this to a float of less than 2^22 rounds it to an integer, which is then in the low bits of the sum. */
#define ROUNDER 0x1.8p23f

#define POLYNOMIAL(x, ...)                                                                                             \
  ({                                                                                                                   \
    const __typeof__(x) coefficients[] = {__VA_ARGS__};                                                                \
    const int count = sizeof coefficients / sizeof coefficients[0];                                                    \
    __auto_type sum = coefficients[count - 1];                                                                         \
    _Pragma("unroll") for (int power = count - 2; power >= 0; --power) sum = FMA(sum, x, coefficients[power]);         \
    sum;                                                                                                               \
  })

/* Unlike clamp, `limit` keeps a NaN, and each of its lines is one instruction. `isOdd` takes an integer. The
 * exponent of a power is most often one of the constants of `orSmallPower`, and then nothing else remains. */
#define FOR_PRECISION(Type)                                                                                            \
  static inline Type OVERLOAD limit(Type x, Type low, Type high) {                                                     \
    x = low > x ? low : x;                                                                                             \
    return high < x ? high : x;                                                                                        \
  }                                                                                                                    \
  static inline bool OVERLOAD isOdd(Type whole) { return FLOOR(whole / 2) != whole / 2; }                              \
  static inline Type OVERLOAD orSmallPower(Type general, Type x, Type y) {                                             \
    return y == 2 ? x * x : y == 3 ? x * x * x : general;                                                              \
  }

FOR_PRECISION(float)
FOR_PRECISION(double)

static inline float withSignFlipped(float x, uint signBit) { return as_float(as_uint(x) ^ (signBit & 0x80000000)); }

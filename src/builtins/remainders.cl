/* fmod, remainder and remquo: exact for all operands, and one division unless the quotient is huge. */
#include "math.h"

/* A quotient of up to `bits` bits is rounded to the right integer or the next, and leaves an exact remainder. */
#define REMAINDERS(Type, bits, least)                                                                                  \
  static Type OVERLOAD subtractMultiple(Type x, Type y) {                                                              \
    const Type rest = FMA(-__builtin_elementwise_trunc(x / y), y, x);                                                  \
    return rest < 0 ? rest + y : rest;                                                                                 \
  }                                                                                                                    \
  /* For magnitudes. */                                                                                                \
  static Type OVERLOAD modulo(Type x, Type y) {                                                                        \
    x = x < INFINITY && y > 0 ? x : NAN;                                                                               \
    while (RARELY(x > y * (Type)(1L << bits)))                                                                         \
      x = subtractMultiple(x, ldexp(y, ilogb(x) - ilogb(y) - (bits - 1)));                                             \
    return x < y ? x : subtractMultiple(x, y);                                                                         \
  }                                                                                                                    \
  /* With a tiny divisor the steps would be denormal, which a kernel may flush. So both are scaled up, once a          \
   * multiple of the divisor is taken off to make room. Gives the factor that undoes that. */                          \
  static Type OVERLOAD scaleUp(private Type* x, private Type* y) {                                                     \
    const Type scale = 0x1p64f;                                                                                        \
    if (!RARELY(*y < least * scale))                                                                                   \
      return 1;                                                                                                        \
    *x = modulo(*x, *y * scale) * scale;                                                                               \
    *y *= scale;                                                                                                       \
    return 1 / scale;                                                                                                  \
  }                                                                                                                    \
  Type OVERLOAD fmod(Type x, Type y) {                                                                                 \
    Type dividend = ABS(x), divisor = ABS(y);                                                                          \
    const Type unit = scaleUp(&dividend, &divisor);                                                                    \
    return __builtin_elementwise_copysign(modulo(dividend, divisor) * unit, x);                                        \
  }                                                                                                                    \
  Type OVERLOAD remquo(Type x, Type y, private int* quotient) {                                                        \
    Type dividend = ABS(x), divisor = ABS(y);                                                                          \
    const Type unit = scaleUp(&dividend, &divisor);                                                                    \
    const Type reduced = modulo(dividend, 128 * divisor);                                                              \
    Type rest = reduced < divisor ? reduced : subtractMultiple(reduced, divisor);                                      \
    int count = rest == rest ? (int)((reduced - rest) / divisor + (Type)0.5) : 0;                                      \
    if (rest > divisor - rest || (rest == divisor - rest && count % 2 != 0)) {                                         \
      rest -= divisor;                                                                                                 \
      count = (count + 1) % 128;                                                                                       \
    }                                                                                                                  \
    *quotient = __builtin_signbit(x) == __builtin_signbit(y) ? count : -count;                                         \
    return __builtin_signbit(x) ? -rest * unit : rest * unit;                                                          \
  }                                                                                                                    \
  Type OVERLOAD remainder(Type x, Type y) {                                                                            \
    int quotient;                                                                                                      \
    return remquo(x, y, (private int*)&quotient);                                                                      \
  }

REMAINDERS(float, 22, FLT_MIN)
REMAINDERS(double, 51, DBL_MIN)

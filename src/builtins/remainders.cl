/* fmod, remainder and remquo: exact for all operands, and one division unless the quotient is huge. */
#include "math.h"

/* A quotient of up to `bits` bits is rounded to the right integer or the next, and leaves an exact remainder. */
#define REMAINDERS(Type, bits)                                                                                         \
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
  Type OVERLOAD fmod(Type x, Type y) { return __builtin_elementwise_copysign(modulo(ABS(x), ABS(y)), x); }             \
  Type OVERLOAD remquo(Type x, Type y, private int* quotient) {                                                        \
    const Type divisor = ABS(y);                                                                                       \
    const Type reduced = modulo(ABS(x), 128 * divisor);                                                                \
    Type rest = reduced < divisor ? reduced : subtractMultiple(reduced, divisor);                                      \
    int count = rest == rest ? (int)((reduced - rest) / divisor + (Type)0.5) : 0;                                      \
    if (rest > divisor - rest || (rest == divisor - rest && count % 2 != 0)) {                                         \
      rest -= divisor;                                                                                                 \
      count = (count + 1) % 128;                                                                                       \
    }                                                                                                                  \
    *quotient = __builtin_signbit(x) == __builtin_signbit(y) ? count : -count;                                         \
    return __builtin_signbit(x) ? -rest : rest;                                                                        \
  }                                                                                                                    \
  Type OVERLOAD remainder(Type x, Type y) {                                                                            \
    int quotient;                                                                                                      \
    return remquo(x, y, (private int*)&quotient);                                                                      \
  }

REMAINDERS(float, 22)
REMAINDERS(double, 51)

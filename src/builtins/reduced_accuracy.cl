/* The native_ and half_ functions. Most are the accurate ones, which are as short as an approximation would be. */
#include "definitions.h"

#define ACCURATE(name)                                                                                                 \
  float OVERLOAD native_##name(float x) { return name(x); }                                                            \
  float OVERLOAD half_##name(float x) { return name(x); }

static float recip(float x) { return 1 / x; }

ACCURATE(exp)
ACCURATE(exp2)
ACCURATE(exp10)
ACCURATE(log)
ACCURATE(log2)
ACCURATE(log10)
ACCURATE(sin)
ACCURATE(cos)
ACCURATE(tan)
ACCURATE(recip)
ACCURATE(rsqrt)
ACCURATE(sqrt)

float OVERLOAD native_divide(float x, float y) { return x / y; }
float OVERLOAD half_divide(float x, float y) { return x / y; }
float OVERLOAD half_powr(float x, float y) { return powr(x, y); }
float OVERLOAD native_powr(float x, float y) { return y == 0 ? 1 : exp2(y * log2(x)); }

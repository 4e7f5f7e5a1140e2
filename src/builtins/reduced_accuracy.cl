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
ACCURATE(recip)
ACCURATE(rsqrt)
ACCURATE(sqrt)

float OVERLOAD native_divide(float x, float y) { return x / y; }
float OVERLOAD half_divide(float x, float y) { return x / y; }
float OVERLOAD half_powr(float x, float y) { return powr(x, y); }
float OVERLOAD half_sin(float x) { return native_sin(x); }
float OVERLOAD half_cos(float x) { return native_cos(x); }
float OVERLOAD half_tan(float x) { return native_tan(x); }

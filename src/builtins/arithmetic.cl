/* Short functions that libclc has in a form that is slower on a CPU, or that loses denormals or NaNs. */
#include "definitions.h"

#pragma OPENCL FP_CONTRACT ON

int OVERLOAD mul24(int x, int y) { return x * y; }
uint OVERLOAD mul24(uint x, uint y) { return x * y; }
int OVERLOAD mad24(int x, int y, int z) { return x * y + z; }
uint OVERLOAD mad24(uint x, uint y, uint z) { return x * y + z; }

#define FLOATING(Type)                                                                                                 \
  Type OVERLOAD fmin(Type x, Type y) { return __builtin_elementwise_minnum(x, y); }                                    \
  Type OVERLOAD fmax(Type x, Type y) { return __builtin_elementwise_maxnum(x, y); }                                    \
  Type OVERLOAD clamp(Type x, Type low, Type high) { return fmin(fmax(x, low), high); }                                \
  Type OVERLOAD dot(Type a, Type b) { return a * b; }                                                                  \
  Type OVERLOAD dot(Type##2 a, Type##2 b) { return a.y * b.y + dot(a.x, b.x); }                                        \
  Type OVERLOAD dot(Type##3 a, Type##3 b) { return a.z * b.z + dot(a.xy, b.xy); }                                      \
  Type OVERLOAD dot(Type##4 a, Type##4 b) { return a.w * b.w + dot(a.xyz, b.xyz); }

FLOATING(float)
FLOATING(double)

float OVERLOAD ldexp(float x, int exponent) {
  const long biased = MIN(MAX(exponent, -300), 300) + 1023;
  return x * as_double(biased << 52);
}

#define FAST_GEOMETRY(Type)                                                                                            \
  float OVERLOAD fast_length(Type p) { return __builtin_sqrtf(dot(p, p)); }                                            \
  float OVERLOAD fast_distance(Type a, Type b) { return fast_length(a - b); }                                          \
  Type OVERLOAD fast_normalize(Type p) {                                                                               \
    const float square = dot(p, p);                                                                                    \
    return p * (square == 0 ? 1 : rsqrt(square));                                                                      \
  }

FAST_GEOMETRY(float)
FAST_GEOMETRY(float2)
FAST_GEOMETRY(float3)
FAST_GEOMETRY(float4)

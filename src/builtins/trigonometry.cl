/* Trigonometric functions as straight-line code. Huge arguments go to SLEEF, which reduces them exactly. */
#include "math.h"

PURE float __clarify_math_sin_f_u10(float x);
PURE float __clarify_math_cos_f_u10(float x);
PURE float __clarify_math_tan_f_u10(float x);

static bool isHuge(float x) { return ABS(x) > 0x1p17f; }

/* x - turns * pi */
static float reduce(float x, float turns) {
  return FMA(turns, 0x1.ee59dap-49f, FMA(turns, 0x1.777a5cp-24f, FMA(turns, -0x1.921fb6p+1f, x)));
}

/* For |r| up to a little over pi / 2 */
static float sinNearZero(float r) {
  const float square = r * r;
  return FMA(r * square, POLYNOMIAL(square, -0x1.55554ap-3f, 0x1.110e7ap-7f, -0x1.9f5dcp-13f, 0x1.5ca9d6p-19f), r);
}

float OVERLOAD native_sin(float x) {
  const float magnitude = ABS(x), rounded = FMA(magnitude, M_1_PI_F, ROUNDER);
  return withSignFlipped(sinNearZero(reduce(magnitude, rounded - ROUNDER)), as_uint(rounded) << 31 ^ as_uint(x));
}

/* cos(x) is sin(x + pi / 2), and the sum is never formed. */
float OVERLOAD native_cos(float x) {
  const float magnitude = ABS(x), rounded = FMA(magnitude, M_1_PI_F, 0.5f) + ROUNDER;
  return withSignFlipped(sinNearZero(reduce(magnitude, rounded - ROUNDER - 0.5f)), as_uint(rounded) << 31);
}

float OVERLOAD native_tan(float x) {
  const float magnitude = ABS(x), rounded = FMA(magnitude, M_2_PI_F, ROUNDER);
  const float r = reduce(magnitude, (rounded - ROUNDER) * 0.5f), square = r * r;
  const float tangent = FMA(
      r * square,
      POLYNOMIAL(square, 0x1.5554ap-2f, 0x1.113a54p-3f, 0x1.b3eeaep-5f, 0x1.9ba42ap-6f, 0x1.08bc5cp-9f, 0x1.489a1ap-7f),
      r);
  return withSignFlipped(as_uint(rounded) & 1 ? -1 / tangent : tangent, as_uint(x));
}

#define OVER_THE_WHOLE_RANGE(name)                                                                                     \
  float OVERLOAD name(float x) {                                                                                       \
    const float result = native_##name(x);                                                                             \
    return RARELY(isHuge(x)) ? __clarify_math_##name##_f_u10(x) : result;                                              \
  }

OVER_THE_WHOLE_RANGE(sin)
OVER_THE_WHOLE_RANGE(cos)
OVER_THE_WHOLE_RANGE(tan)

float OVERLOAD sincos(float x, private float* cosine) {
  *cosine = cos(x);
  return sin(x);
}

/* The arc tangent of y / x for y >= 0 and x >= 0, not both 0 or both infinite. */
static float firstQuadrantAngle(float y, float x) {
  const bool isSteep = y > x;
  const float ratio = (isSteep ? x : y) / (isSteep ? y : x), square = ratio * ratio;
  const float angle = FMA(ratio * square,
                          POLYNOMIAL(square, -0x1.5554dcp-2f, 0x1.9978eep-3f, -0x1.230ab2p-3f, 0x1.b4dffep-4f,
                                     -0x1.355464p-4f, 0x1.61f8bcp-5f, -0x1.0c262ap-6f, 0x1.7ec704p-9f),
                          ratio);
  return isSteep ? M_PI_2_F - angle : angle;
}

float OVERLOAD atan(float x) { return __builtin_copysignf(firstQuadrantAngle(ABS(x), 1), x); }

float OVERLOAD atan2(float y, float x) {
  const float general = firstQuadrantAngle(ABS(y), ABS(x));
  const float angle = ABS(y) != ABS(x) ? general : y == 0 ? 0 : M_PI_4_F;
  return __builtin_copysignf(as_int(x) < 0 ? M_PI_F - angle : angle, y);
}

/* Whole and half turns are removed exactly, and give the zeros and infinities that the specification lists. */
#define OF_HALF_TURNS(Type, pi)                                                                                        \
  Type OVERLOAD sinpi(Type x) {                                                                                        \
    const Type whole = __builtin_elementwise_rint(x), sine = sin((x - whole) * pi);                                    \
    return x - whole == 0 ? x * 0 : isOdd(whole) ? -sine : sine;                                                       \
  }                                                                                                                    \
  Type OVERLOAD cospi(Type x) {                                                                                        \
    const Type whole = __builtin_elementwise_rint(x), cosine = sin(((Type)0.5 - ABS(x - whole)) * pi);                 \
    return isOdd(whole) ? -cosine : cosine;                                                                            \
  }                                                                                                                    \
  Type OVERLOAD tanpi(Type x) {                                                                                        \
    const Type whole = __builtin_elementwise_rint(x), r = ABS(x - whole);                                              \
    const Type tangent = tan((r > (Type)0.25 ? (Type)0.5 - r : r) * pi);                                               \
    const Type sign = r != 0 ? x - whole : isOdd(whole) ? -x : x;                                                      \
    return __builtin_elementwise_copysign(r > (Type)0.25 ? 1 / tangent : tangent, sign);                               \
  }

OF_HALF_TURNS(float, M_PI_F)
OF_HALF_TURNS(double, M_PI)

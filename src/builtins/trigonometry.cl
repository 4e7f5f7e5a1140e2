/* Trigonometric functions as straight-line code. Huge arguments go to SLEEF, which reduces them exactly. */
#include "math.h"

PURE float __clarify_math_sin_f_u10(float x);
PURE float __clarify_math_cos_f_u10(float x);
PURE float __clarify_math_tan_f_u10(float x);

static bool isHuge(float x) { return ABS(x) > 0x1p17f; }

/* |x| as quadrant * pi / 2 + angle, where |angle| is at most a little over pi / 4. */
typedef struct {
  uint quadrant;
  float angle;
} Reduced;

static Reduced reduce(float x) {
  const float rounded = FMA(ABS(x), M_2_PI_F, ROUNDER), n = rounded - ROUNDER;
  return (Reduced){as_uint(rounded), FMA(n, 0x1.ee59dap-50f, FMA(n, 0x1.777a5cp-25f, FMA(n, -0x1.921fb6p+0f, ABS(x))))};
}

/* sin(quadrant * pi / 2 + r). The sine and cosine of one argument share all but the last line. */
static float sineIn(uint quadrant, float r) {
  const float square = r * r;
  const float sine = FMA(r * square, POLYNOMIAL(square, -0x1.555544p-3f, 0x1.1106aap-7f, -0x1.990d74p-13f), r);
  const float cosine = POLYNOMIAL(square, 1.0f, -0x1.p-1f, 0x1.555548p-5f, -0x1.6c0af4p-10f, 0x1.999116p-16f);
  return withSignFlipped(quadrant & 1 ? cosine : sine, quadrant << 30);
}

float OVERLOAD sin(float x) {
  const Reduced reduced = reduce(x);
  const float result = withSignFlipped(sineIn(reduced.quadrant, reduced.angle), as_uint(x));
  return RARELY(isHuge(x)) ? __clarify_math_sin_f_u10(x) : result;
}

float OVERLOAD cos(float x) {
  const Reduced reduced = reduce(x);
  const float result = sineIn(reduced.quadrant + 1, reduced.angle);
  return RARELY(isHuge(x)) ? __clarify_math_cos_f_u10(x) : result;
}

float OVERLOAD tan(float x) {
  const Reduced reduced = reduce(x);
  const float r = reduced.angle, square = r * r;
  const float tail =
      POLYNOMIAL(square, 0x1.5554ap-2f, 0x1.113a54p-3f, 0x1.b3eeaep-5f, 0x1.9ba42ap-6f, 0x1.08bc5cp-9f, 0x1.489a1ap-7f);
  const float tangent = FMA(r * square, tail, r);
  const float result = withSignFlipped(reduced.quadrant & 1 ? -1 / tangent : tangent, as_uint(x));
  return RARELY(isHuge(x)) ? __clarify_math_tan_f_u10(x) : result;
}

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
  /* The product is pi / 2 to 42 bits. */
  return isSteep ? FMA(0x1.21cb12p+0f, 0x1.633b48p+0f, -angle) : angle;
}

float OVERLOAD atan(float x) { return __builtin_copysignf(firstQuadrantAngle(ABS(x), 1), x); }

float OVERLOAD atan2(float y, float x) {
  const float general = firstQuadrantAngle(ABS(y), ABS(x));
  const float angle = ABS(y) != ABS(x) ? general : y == 0 ? 0 : M_PI_4_F;
  return __builtin_copysignf(as_int(x) < 0 ? M_PI_F - angle : angle, y);
}

float OVERLOAD atan2pi(float y, float x) { return atan2(y, x) / M_PI_F; }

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

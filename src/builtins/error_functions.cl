/* The error functions, as straight-line code without tables. */
#include "math.h"

/* From 1 on, the polynomial is log2(erfc(x)). */
float OVERLOAD erf(float x) {
  const float square = x * x, beyondOne = limit(ABS(x), 1.0f, 4.0f) - 1;
  const float small = FMA(x,
                          POLYNOMIAL(square, 0x1.06eba8p-3f, -0x1.81273ep-2f, 0x1.ce2ce6p-4f, -0x1.b7f71ap-6f,
                                     0x1.53f224p-8f, -0x1.a3515ep-11f, 0x1.4771fcp-14f),
                          x);
  const float large = 1 - exp2(POLYNOMIAL(beyondOne, -0x1.558eaep+1f, -0x1.e75308p+1f, -0x1.376608p+0f, -0x1.e9247ap-5f,
                                          0x1.ca1c44p-7f, -0x1.3cd74ap-9f, 0x1.baf092p-13f));
  return __builtin_copysignf(square < 1 ? small : large, x);
}

/* From 1 on, the polynomial is log(erfc(x)). Both are fitted to the error that they leave in the result. */
double OVERLOAD erf(double x) {
  const double square = x * x, beyondOne = limit(ABS(x), 1.0, 6.0) - 1;
  const double small =
      x * POLYNOMIAL(square, 0x1.20dd750429b6dp+0, -0x1.812746b0379bdp-2, 0x1.ce2f21a040d15p-4, -0x1.b82ce311fa928p-6,
                     0x1.565bccf92b0c6p-8, -0x1.c02db03dd2e37p-11, 0x1.f9a2baa8ae20cp-14, -0x1.f4ca4d6b652fap-17,
                     0x1.b97fd3bbbb2ecp-20, -0x1.5c072663115fap-23, 0x1.d71b0c3c1d9p-27, -0x1.abae42f0b2a13p-31);
  const double large =
      1 - exp(POLYNOMIAL(beyondOne, -0x1.d97fbf27aa2a4p+0, -0x1.51c9b0006c049p+1, -0x1.afabc11a4287ep-1,
                         -0x1.5477f07c7c221p-5, 0x1.48c9cede22831p-7, -0x1.033eeb6f9b863p-9, 0x1.f195d60d348ecp-13,
                         0x1.bb5103de054bp-16, -0x1.cc3095f332cf5p-16, 0x1.4e876a8963658p-17, -0x1.43b50c9d237b1p-19,
                         0x1.a8f78b717d36dp-22, -0x1.380644f83d7cdp-25, -0x1.7dc3460c32837p-33, 0x1.dc5f45b5db8d7p-32,
                         -0x1.279931e9ee7a6p-35));
  return __builtin_copysign(square < 1 ? small : large, x);
}

/* For x >= 0, (x + centre) e^(x^2) erfc(x) is close to a polynomial in (x - centre) / (x + centre). The rounding error
 * of x^2 goes in through the exponential's slope. From `end` on the result is 0. */
#define COMPLEMENT(Type, centre, end, ...)                                                                             \
  Type OVERLOAD erfc(Type x) {                                                                                         \
    const Type magnitude = limit(ABS(x), (Type)0, end), reciprocal = 1 / (magnitude + centre);                         \
    const Type place = (magnitude - centre) * reciprocal, square = magnitude * magnitude;                              \
    const Type scaled = POLYNOMIAL(place, __VA_ARGS__) * reciprocal;                                                   \
    const Type tail = FMA(FMA(-magnitude, magnitude, square), scaled, scaled) * exp(-square);                          \
    return x == 0 ? 1 : x < 0 ? 2 - tail : tail;                                                                       \
  }

COMPLEMENT(float, 2, 10.5f, 0x1.058672p+0f, -0x1.5fd39p-1f, 0x1.1e2d46p-2f, -0x1.2a7a7ep-5f, -0x1.5ffb62p-6f,
           0x1.a5f188p-8f, 0x1.86743ep-9f, -0x1.8c9246p-11f, -0x1.e4e996p-12f)
COMPLEMENT(double, 4, 28.0, 0x1.18932bf08e155p+0, -0x1.f3fe31ecb49d7p-1, 0x1.8be202d26c647p-1, -0x1.14eacb1acf98cp-1,
           0x1.52cac23714858p-2, -0x1.645fd8a505659p-3, 0x1.38dbd2c78c3eap-4, -0x1.b00c050d017bbp-6,
           0x1.908f47ffbc52cp-8, -0x1.269b8b6a1b2f6p-12, -0x1.dd289a02dfdap-12, 0x1.72cf9597571ddp-13,
           -0x1.e742f96e26c81p-19, -0x1.3c9723604afd9p-16, 0x1.3a39485ff7106p-18, 0x1.823cc7a8dc6p-20,
           -0x1.bbfbac1e3ed42p-21, -0x1.7ae67d16569efp-24, 0x1.c8ee79d0b05f3p-24, 0x1.853010142ef85p-28,
           -0x1.ff0d4d7fbe13dp-28)

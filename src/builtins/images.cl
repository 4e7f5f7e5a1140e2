/* Reading, filtering and writing images, as the chapter "Image Addressing and Filtering" defines them. */
#include "pixels.h"

#pragma OPENCL FP_CONTRACT ON

/* Mangled as sampler_t is, and of the type that the compiler gives a sampler. */
typedef enum ocl_sampler : uint { NoSampler = SamplerAddressClampToEdge | SamplerFilterNearest } Sampler;

Sampler __translate_sampler_initializer(int bits) { return bits; }

/* Of the coordinates that filtering and addressing modes apply to, and whether a layer's index follows them. */
typedef struct {
  int axes;
  bool isArray;
} Shape;

static int3 extent(View image, Shape shape) {
  return (int3)(image->width, shape.axes > 1 ? image->height : 1,
                shape.isArray    ? image->layers
                : shape.axes > 2 ? image->depth
                                 : 1);
}

static int3 clampInside(int3 position, int3 size) { return MAX(MIN(position, size - 1), (int3)0); }

static bool isInside(int3 position, int3 size) {
  const int3 inside = as_uint3(position) < as_uint3(size);
  return inside.x & inside.y & inside.z;
}

/* The border's colour is, in every format, that of a pixel of zeros. */
static Channels fetch(View image, Shape shape, Sampler sampler, int3 position) {
  const int3 size = extent(image, shape);
  if (shape.isArray)
    position.z = clampInside(position, size).z;
  const Channels channels = loadChannels(image, clampInside(position, size));
  const bool hasBorder = (sampler & SamplerAddressMask) == SamplerAddressClamp;
  return hasBorder && !isInside(position, size) ? 0 : channels;
}

/* In pixels. Wild coordinates stay outside the image, and small enough to convert. */
static float3 unnormalize(Sampler sampler, float3 coordinates, int3 size) {
  if ((sampler & SamplerAddressMask) == SamplerAddressRepeat)
    coordinates -= FLOOR(coordinates);
  else if ((sampler & SamplerAddressMask) == SamplerAddressMirroredRepeat)
    coordinates = ABS(coordinates - 2 * __builtin_elementwise_rint(coordinates / 2));
  if (sampler & SamplerNormalized)
    coordinates *= convert_float3(size);
  coordinates = coordinates > -2 ? coordinates : -2;
  return coordinates < 0x1p30f ? coordinates : 0x1p30f;
}

/* The pixel at `position`, which was derived from `coordinates`, on the axes that the image has. */
SHARED Channels fetchSampled(View image, Shape shape, Sampler sampler, int3 position, float3 coordinates) {
  const int3 size = extent(image, shape);
  if ((sampler & SamplerAddressMask) == SamplerAddressRepeat)
    position += position < 0 ? size : position >= size ? -size : 0;
  position.y = shape.axes > 1 ? position.y : 0;
  position.z = shape.isArray ? convert_int_sat_rte(coordinates.z) : shape.axes > 2 ? position.z : 0;
  return fetch(image, shape, sampler, position);
}

static Channels OVERLOAD nearest(View image, Shape shape, Sampler sampler, int3 position) {
  return fetch(image, shape, sampler, position);
}

static Channels OVERLOAD nearest(View image, Shape shape, Sampler sampler, float3 coordinates) {
  const float3 pixels = unnormalize(sampler, coordinates, extent(image, shape));
  return fetchSampled(image, shape, sampler, convert_int3(FLOOR(pixels)), coordinates);
}

static float4 OVERLOAD readFloats(View image, Shape shape, Sampler sampler, int3 position) {
  return decodeFloats(image, nearest(image, shape, sampler, position));
}

static __attribute__((always_inline)) float4 OVERLOAD readFloats(View image, Shape shape, Sampler sampler,
                                                                 float3 coordinates) {
  if (!(sampler & SamplerFilterLinear))
    return decodeFloats(image, nearest(image, shape, sampler, coordinates));

  const float3 pixels = unnormalize(sampler, coordinates, extent(image, shape)) - 0.5f;
  const float3 first = FLOOR(pixels), fraction = pixels - first;
  float4 sum = 0;
#pragma unroll 8
  for (int corner = 0; corner < 1 << shape.axes; ++corner) {
    const int3 step = (int3)(corner, corner >> 1, corner >> 2) & 1;
    const float3 weights = step != 0 ? fraction : 1 - fraction;
    const float weight = weights.x * (shape.axes > 1 ? weights.y : 1) * (shape.axes > 2 ? weights.z : 1);
    sum += weight * decodeFloats(image, fetchSampled(image, shape, sampler, convert_int3(first) + step, coordinates));
  }
  return sum;
}

static uint4 decodeIntegers(View image, Channels channels) {
  return asRgba(__clarify_image_channel_order(image), channels, 1);
}

static void write(View image, Shape shape, int3 position, Channels channels) {
  if (isInside(position, extent(image, shape)))
    storeChannels(image, position, channels);
}

/* Each kind of image is a struct that is mangled as the kind is, less its access. `PLACE_kind` turns its coordinates
 * into x, y and the slice or layer. */
#define IMAGE(kind) constant struct ocl_##kind* image
#define VIEW ((View)image)

#define PLACE_image1d(Type, c) (Type##3)(c, 0, 0)
#define PLACE_image1d_buffer PLACE_image1d
#define PLACE_image1d_array(Type, c) (Type##3)(c.x, 0, c.y)
#define PLACE_image2d(Type, c) (Type##3)(c, 0)
#define PLACE_image2d_depth PLACE_image2d
#define PLACE_image3d(Type, c) c.xyz
#define PLACE_image2d_array PLACE_image3d
#define PLACE_image2d_array_depth PLACE_image3d

#define KIND(kind, axes, isArray)                                                                                      \
  struct ocl_##kind;                                                                                                   \
  static Shape OVERLOAD shapeOf(IMAGE(kind)) { return (Shape){axes, isArray}; }                                        \
  int OVERLOAD get_image_width(IMAGE(kind)) { return VIEW->width; }                                                    \
  int OVERLOAD get_image_height(IMAGE(kind)) { return VIEW->height; }                                                  \
  size_t OVERLOAD get_image_array_size(IMAGE(kind)) { return VIEW->layers; }                                           \
  int OVERLOAD get_image_channel_order(IMAGE(kind)) { return __clarify_image_channel_order(VIEW); }                    \
  int OVERLOAD get_image_channel_data_type(IMAGE(kind)) { return __clarify_image_channel_type(VIEW); }

#define FLAT(kind)                                                                                                     \
  int2 OVERLOAD get_image_dim(IMAGE(kind)) { return (int2)(VIEW->width, VIEW->height); }

#define READ_FLOATS(kind, Type) readFloats(VIEW, shapeOf(image), sampler, PLACE_##kind(Type, c))
#define READ_INTEGERS(kind, Type) decodeIntegers(VIEW, nearest(VIEW, shapeOf(image), sampler, PLACE_##kind(Type, c)))
#define READ_f READ_FLOATS
#define READ_h(kind, Type) convert_half4(READ_FLOATS(kind, Type))
#define READ_i(kind, Type) as_int4(READ_INTEGERS(kind, Type))
#define READ_ui READ_INTEGERS
#define READ_depth(kind, Type) READ_FLOATS(kind, Type).x

#define ACCESSES(kind, width, suffix, Colour, READ, widened)                                                           \
  Colour OVERLOAD read_image##suffix(IMAGE(kind), Sampler sampler, float##width c) { return READ(kind, float); }       \
  Colour OVERLOAD read_image##suffix(IMAGE(kind), Sampler sampler, int##width c) { return READ(kind, int); }           \
  Colour OVERLOAD read_image##suffix(IMAGE(kind), int##width c) { return read_image##suffix(image, NoSampler, c); }    \
  void OVERLOAD write_image##suffix(IMAGE(kind), int##width c, Colour colour) {                                        \
    write(VIEW, shapeOf(image), PLACE_##kind(int, c), encode(VIEW, widened));                                          \
  }

#define COLOUR_IMAGE(kind, axes, isArray, width)                                                                       \
  KIND(kind, axes, isArray)                                                                                            \
  ACCESSES(kind, width, f, float4, READ_f, colour)                                                                     \
  ACCESSES(kind, width, h, half4, READ_h, convert_float4(colour))                                                      \
  ACCESSES(kind, width, i, int4, READ_i, colour)                                                                       \
  ACCESSES(kind, width, ui, uint4, READ_ui, colour)

#define DEPTH_IMAGE(kind, isArray, width)                                                                              \
  KIND(kind, 2, isArray) ACCESSES(kind, width, f, float, READ_depth, (float4)colour)

COLOUR_IMAGE(image1d, 1, false, )
COLOUR_IMAGE(image1d_buffer, 1, false, )
COLOUR_IMAGE(image1d_array, 1, true, 2)
COLOUR_IMAGE(image2d, 2, false, 2)
COLOUR_IMAGE(image2d_array, 2, true, 4)
COLOUR_IMAGE(image3d, 3, false, 4)
DEPTH_IMAGE(image2d_depth, false, 2)
DEPTH_IMAGE(image2d_array_depth, true, 4)

FLAT(image2d)
FLAT(image2d_array)
FLAT(image2d_depth)
FLAT(image2d_array_depth)

int OVERLOAD get_image_depth(IMAGE(image3d)) { return VIEW->depth; }
int4 OVERLOAD get_image_dim(IMAGE(image3d)) { return (int4)(VIEW->width, VIEW->height, VIEW->depth, 0); }

/* Pixel formats. An image's order and type are constants of the launch, so one path through each function remains. */
#pragma once

#include "definitions.h"
#include "image_view.h"

typedef constant struct ImageView* View;

/* The channels of a pixel in the order of memory, each widened to 32 bits. */
typedef uint4 Channels;

static bool isSigned(uint type) {
  return type == CLK_SNORM_INT8 || type == CLK_SNORM_INT16 || type == CLK_SIGNED_INT8 || type == CLK_SIGNED_INT16 ||
         type == CLK_SIGNED_INT32;
}

static bool isSrgb(uint order) { return order == CLK_sRGBA || order == CLK_sBGRA; }

/* Of red, green and blue in a packed pixel, which has them from its top bits down. Zeros for other types. */
static uint4 packedBits(uint type) {
  switch (type) {
  case CLK_UNORM_SHORT_565: return (uint4)(5, 6, 5, 0);
  case CLK_UNORM_SHORT_555: return (uint4)(5, 5, 5, 0);
  case CLK_UNORM_INT_101010: return (uint4)(10, 10, 10, 0);
  default: return 0;
  }
}

static bool isPacked(uint type) { return packedBits(type).x != 0; }

static uint4 packedShifts(uint type) {
  const uint4 bits = packedBits(type);
  return (uint4)(bits.y + bits.z, bits.z, 0, 0);
}

/* A packed pixel counts as one channel. */
static uint channelBits(uint type) {
  switch (type) {
  case CLK_SNORM_INT8:
  case CLK_UNORM_INT8:
  case CLK_SIGNED_INT8:
  case CLK_UNSIGNED_INT8: return 8;
  case CLK_SIGNED_INT32:
  case CLK_UNSIGNED_INT32:
  case CLK_UNORM_INT_101010:
  case CLK_FLOAT: return 32;
  default: return 16;
  }
}

static uint4 greatestChannelValue(uint type) {
  return isPacked(type) ? ((uint4)1 << packedBits(type)) - 1 : ~0u >> (32 - channelBits(type) + isSigned(type));
}

static uint channelCount(uint order) {
  switch (order) {
  case CLK_RG:
  case CLK_RA: return 2;
  case CLK_RGBA:
  case CLK_BGRA:
  case CLK_ARGB:
  case CLK_ABGR:
  case CLK_sRGBA:
  case CLK_sBGRA: return 4;
  default: return 1;
  }
}

static uint pixelBytes(View image) {
  return channelCount(__clarify_image_channel_order(image)) * channelBits(__clarify_image_channel_type(image)) / 8;
}

/* `position.z` is the slice or layer. */
static global uchar* pixelAddress(View image, int3 position) {
  return __clarify_image_data(image) + (long)position.x * pixelBytes(image) + position.y * image->rowPitchBytes +
         position.z * image->slicePitchBytes;
}

/* A pixel is moved in one access. Memory that the host lent need not be aligned. */
typedef ushort __attribute__((aligned(1))) Bytes2;
typedef uint __attribute__((aligned(1))) Bytes4;
typedef uint2 __attribute__((aligned(1))) Bytes8;
typedef uint4 __attribute__((aligned(1))) Bytes16;

SHARED Channels loadChannels(View image, int3 position) {
  global uchar* address = pixelAddress(image, position);
  uint4 words = 0;
  switch (pixelBytes(image)) {
  case 1: words.x = *address; break;
  case 2: words.x = *(global Bytes2*)address; break;
  case 4: words.x = *(global Bytes4*)address; break;
  case 8: words.xy = *(global Bytes8*)address; break;
  default: words = *(global Bytes16*)address;
  }
  const uint type = __clarify_image_channel_type(image), bits = channelBits(type);
  if (isPacked(type))
    return words.xxxx >> packedShifts(type) & greatestChannelValue(type);
  const uint4 atTop = bits == 8    ? words.xxxx << (uint4)(24, 16, 8, 0)
                      : bits == 16 ? words.xxyy << (uint4)(16, 0, 16, 0)
                                   : words;
  return isSigned(type) ? as_uint4(as_int4(atTop) >> (int)(32 - bits)) : atTop >> (32 - bits);
}

SHARED void storeChannels(View image, int3 position, Channels channels) {
  const uint type = __clarify_image_channel_type(image), bits = channelBits(type);
  uint4 words = (channels & ~0u >> (32 - bits)) << packedShifts(type);
  if (isPacked(type))
    words.x |= words.y | words.z;
  else if (bits == 8)
    words.x |= words.y << 8 | words.z << 16 | words.w << 24;
  else if (bits == 16)
    words.xy = words.xz | words.yw << 16;

  global uchar* address = pixelAddress(image, position);
  switch (pixelBytes(image)) {
  case 1: *address = words.x; break;
  case 2: *(global Bytes2*)address = words.x; break;
  case 4: *(global Bytes4*)address = words.x; break;
  case 8: *(global Bytes8*)address = words.xy; break;
  default: *(global Bytes16*)address = words;
  }
}

/* `one` is the bits of an opaque alpha. */
static uint4 asRgba(uint order, uint4 c, uint one) {
  switch (order) {
  case CLK_R:
  case CLK_DEPTH: return (uint4)(c.x, 0, 0, one);
  case CLK_A: return (uint4)(0, 0, 0, c.x);
  case CLK_RG: return (uint4)(c.xy, 0, one);
  case CLK_RA: return (uint4)(c.x, 0, 0, c.y);
  case CLK_RGB: return (uint4)(c.xyz, one);
  case CLK_INTENSITY: return c.xxxx;
  case CLK_LUMINANCE: return (uint4)(c.xxx, one);
  case CLK_BGRA:
  case CLK_sBGRA: return c.zyxw;
  case CLK_ARGB: return c.yzwx;
  case CLK_ABGR: return c.wzyx;
  default: return c;
  }
}

static uint4 inMemoryOrder(uint order, uint4 rgba) {
  switch (order) {
  case CLK_A:
  case CLK_ARGB: return rgba.wxyz;
  case CLK_RA: return rgba.xwyz;
  case CLK_BGRA: return rgba.zyxw;
  case CLK_ABGR: return rgba.wzyx;
  default: return rgba;
  }
}

/* A division by a constant, with its rounding but without its cost. */
static float4 normalized(float4 value, float4 scale) {
  const float4 reciprocal = 1 / scale, estimate = value * reciprocal;
  return FMA(FMA(-estimate, scale, value), reciprocal, estimate);
}

SHARED float4 decodeFloats(View image, Channels channels) {
  const uint type = __clarify_image_channel_type(image), order = __clarify_image_channel_order(image);
  float4 values = as_float4(channels);
  if (type == CLK_HALF_FLOAT)
    values = convert_float4(as_half4(convert_ushort4(channels)));
  else if (type != CLK_FLOAT)
    values = normalized(convert_float4(as_int4(channels)), convert_float4(greatestChannelValue(type)));
  if (isSigned(type))
    values = values < -1 ? -1 : values;
  if (isSrgb(order))
    values.xyz = values.xyz <= 0.04045f ? values.xyz / 12.92f : powr((values.xyz + 0.055f) / 1.055f, 2.4f);
  return as_float4(asRgba(order, as_uint4(values), as_uint(1.0f)));
}

SHARED Channels encode(View image, float4 colour) {
  const uint type = __clarify_image_channel_type(image), order = __clarify_image_channel_order(image);
  float4 values = as_float4(inMemoryOrder(order, as_uint4(colour)));
  if (type == CLK_FLOAT)
    return as_uint4(values);
  if (type == CLK_HALF_FLOAT)
    return convert_uint4(as_ushort4(convert_half4(values)));

  const float4 scale = convert_float4(greatestChannelValue(type)), least = isSigned(type) ? -scale - 1 : 0;
  values = values == values ? values * scale : 0;
  values = values < least ? least : values;
  return as_uint4(convert_int4_rte(values > scale ? scale : values));
}

SHARED Channels encode(View image, int4 colour) {
  const int4 greatest = as_int4(greatestChannelValue(__clarify_image_channel_type(image)));
  const int4 saturated = MAX(MIN(colour, greatest), ~greatest);
  return inMemoryOrder(__clarify_image_channel_order(image), as_uint4(saturated));
}

SHARED Channels encode(View image, uint4 colour) {
  const uint4 greatest = greatestChannelValue(__clarify_image_channel_type(image));
  return inMemoryOrder(__clarify_image_channel_order(image), MIN(colour, greatest));
}

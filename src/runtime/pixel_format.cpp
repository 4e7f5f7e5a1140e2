#include "runtime/pixel_format.hpp"

#include "runtime/float_environment.hpp"

#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <string_view>

namespace clarify::runtime {
namespace {

using Encoding = Channels::Encoding;

struct ChannelType {
  cl_channel_type id;
  Encoding encoding;
  unsigned sizeBytes;                   ///< Of a channel, or of the whole pixel if it is packed.
  std::array<unsigned, 3> packedBits{}; ///< Of red, green and blue, from the top down.
};

constexpr auto channelTypes = std::to_array<ChannelType>({
    {CL_UNORM_INT8, Encoding::Unorm, 1},
    {CL_UNORM_INT16, Encoding::Unorm, 2},
    {CL_SNORM_INT8, Encoding::Snorm, 1},
    {CL_SNORM_INT16, Encoding::Snorm, 2},
    {CL_UNSIGNED_INT8, Encoding::Unsigned, 1},
    {CL_UNSIGNED_INT16, Encoding::Unsigned, 2},
    {CL_UNSIGNED_INT32, Encoding::Unsigned, 4},
    {CL_SIGNED_INT8, Encoding::Signed, 1},
    {CL_SIGNED_INT16, Encoding::Signed, 2},
    {CL_SIGNED_INT32, Encoding::Signed, 4},
    {CL_HALF_FLOAT, Encoding::Float, 2},
    {CL_FLOAT, Encoding::Float, 4},
    {CL_UNORM_SHORT_565, Encoding::Packed, 2, {5, 6, 5}},
    {CL_UNORM_SHORT_555, Encoding::Packed, 2, {5, 5, 5}},
    {CL_UNORM_INT_101010, Encoding::Packed, 4, {10, 10, 10}},
    {CL_UNORM_INT_101010_2, Encoding::Packed, 4},
});

/// Which channel types an order goes with.
enum class Family : std::uint8_t { Plain, Bytes, Scalar, Depth, Srgb, Packed };

struct ChannelOrder {
  cl_channel_order id;
  std::string_view components; ///< Of a colour, in the order of memory.
  Family family;
  bool supported = true; ///< By the built-in library.
};

constexpr auto channelOrders = std::to_array<ChannelOrder>({
    {CL_R, "r", Family::Plain},
    {CL_A, "a", Family::Plain},
    {CL_RG, "rg", Family::Plain},
    {CL_RA, "ra", Family::Plain},
    {CL_RGBA, "rgba", Family::Plain},
    {CL_BGRA, "bgra", Family::Bytes},
    {CL_ARGB, "argb", Family::Bytes},
    {CL_ABGR, "abgr", Family::Bytes},
    {CL_INTENSITY, "r", Family::Scalar},
    {CL_LUMINANCE, "r", Family::Scalar},
    {CL_DEPTH, "r", Family::Depth},
    {CL_sRGBA, "rgba", Family::Srgb},
    {CL_sBGRA, "bgra", Family::Srgb},
    {CL_sRGB, "rgb", Family::Srgb, false},
    {CL_sRGBx, "rgbx", Family::Srgb, false},
    {CL_Rx, "rx", Family::Plain, false},
    {CL_RGx, "rgx", Family::Plain, false},
    {CL_RGB, "rgb", Family::Packed},
    {CL_RGBx, "rgbx", Family::Packed, false},
});

template <class Table> auto findById(const Table& table, cl_uint id) {
  auto found = std::ranges::find(table, id, &Table::value_type::id);
  return found == table.end() ? nullptr : &*found;
}

const ChannelOrder* orderOf(cl_image_format format) { return findById(channelOrders, format.image_channel_order); }
const ChannelType* typeOf(cl_image_format format) { return findById(channelTypes, format.image_channel_data_type); }

float linearToSrgb(float value) {
  return static_cast<float>(value < 0.0031308F ? 12.92 * value : 1.055 * std::pow(value, 1 / 2.4) - 0.055);
}

std::int64_t normalize(float value, float lowest, std::int64_t scale) {
  return std::isnan(value) ? 0 : std::llrint(std::clamp(value, lowest, 1.0F) * static_cast<float>(scale));
}

/// `word` is a component of the colour. The result's low bytes are the channel.
std::int64_t encodeChannel(const ChannelType& type, std::uint32_t word) {
  auto real = std::bit_cast<float>(word);
  std::int64_t unsignedMax = (std::int64_t{1} << (8 * type.sizeBytes)) - 1;
  std::int64_t signedMax = unsignedMax / 2;
  switch (type.encoding) {
  case Encoding::Unorm: return normalize(real, 0, unsignedMax);
  case Encoding::Snorm: return std::max(normalize(real, -2, signedMax), -signedMax - 1);
  case Encoding::Unsigned: return std::min<std::int64_t>(word, unsignedMax);
  case Encoding::Signed: return std::clamp<std::int64_t>(static_cast<std::int32_t>(word), -signedMax - 1, signedMax);
  default: return type.id == CL_HALF_FLOAT ? cl_half_from_float(real, CL_HALF_RTE) : word;
  }
}

std::uint32_t packColor(const ChannelType& type, const std::array<std::uint32_t, 4>& words) {
  std::uint32_t pixel = 0;
  for (std::size_t index = 0; unsigned bits : type.packedBits)
    pixel = pixel << bits | normalize(std::bit_cast<float>(words[index++]), 0, (1 << bits) - 1);
  return pixel;
}

} // namespace

bool isValidFormat(cl_image_format format) {
  const ChannelOrder* order = orderOf(format);
  const ChannelType* type = typeOf(format);
  if (!order || !type)
    return false;
  if (type->encoding == Encoding::Packed)
    return type->id == CL_UNORM_INT_101010_2 ? order->id == CL_RGBA : order->family == Family::Packed;
  switch (order->family) {
  case Family::Plain: return true;
  case Family::Bytes: return type->sizeBytes == 1;
  case Family::Scalar: return type->encoding != Encoding::Unsigned && type->encoding != Encoding::Signed;
  case Family::Depth: return type->id == CL_UNORM_INT16 || type->id == CL_FLOAT;
  case Family::Srgb: return type->id == CL_UNORM_INT8;
  default: return false;
  }
}

bool isSupportedFormat(cl_image_format format, cl_mem_object_type type, cl_mem_flags flags) {
  const ChannelOrder& order = *orderOf(format);
  if (order.family == Family::Depth)
    return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  // Kernels write sRGB only with cl_khr_srgb_image_writes.
  if (order.family == Family::Srgb && (!(flags & CL_MEM_READ_ONLY) || (flags & CL_MEM_KERNEL_READ_AND_WRITE)))
    return false;
  return order.supported && format.image_channel_data_type != CL_UNORM_INT_101010_2;
}

std::vector<cl_image_format> supportedFormats(cl_mem_object_type type, cl_mem_flags flags) {
  std::vector<cl_image_format> formats;
  for (const ChannelOrder& order : channelOrders)
    for (const ChannelType& channel : channelTypes)
      if (cl_image_format format{order.id, channel.id}; isValidFormat(format) && isSupportedFormat(format, type, flags))
        formats.push_back(format);
  return formats;
}

std::size_t pixelSize(cl_image_format format) {
  const ChannelType& type = *typeOf(format);
  return type.encoding == Encoding::Packed ? type.sizeBytes : type.sizeBytes * orderOf(format)->components.size();
}

Channels channelsOf(cl_image_format format) {
  const ChannelOrder& order = *orderOf(format);
  return {order.components, typeOf(format)->encoding, typeOf(format)->sizeBytes, order.family == Family::Srgb};
}

Pattern encodePixel(cl_image_format format, const void* color) {
  static_assert(std::endian::native == std::endian::little);
  DefaultFloatEnvironment environment;
  const ChannelOrder& order = *orderOf(format);
  const ChannelType& type = *typeOf(format);

  std::array<std::uint32_t, 4> words{};
  std::memcpy(words.data(), color, order.family == Family::Depth ? sizeof(float) : sizeof words);
  if (type.encoding == Encoding::Packed) {
    std::uint32_t packed = packColor(type, words);
    return {&packed, type.sizeBytes};
  }
  std::array<std::byte, sizeof words> pixel{};
  std::byte* out = pixel.data();
  for (char component : order.components) {
    std::uint32_t word = words[std::string_view("rgba").find(component)];
    if (order.family == Family::Srgb && component != 'a')
      word = std::bit_cast<std::uint32_t>(linearToSrgb(std::bit_cast<float>(word)));
    std::int64_t channel = encodeChannel(type, word);
    std::memcpy(out, &channel, type.sizeBytes);
    out += type.sizeBytes;
  }
  return {pixel.data(), pixelSize(format)};
}

} // namespace clarify::runtime

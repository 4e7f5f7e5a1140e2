#pragma once

#include "runtime/transfer.hpp"

#include <CL/cl.h>

#include <string_view>
#include <vector>

namespace clarify::runtime {

/// Whether the specification allows this order with this type.
bool isValidFormat(cl_image_format format);

/// Whether the device has a valid format for images of `type` that kernels use as `flags` say.
bool isSupportedFormat(cl_image_format format, cl_mem_object_type type, cl_mem_flags flags);
std::vector<cl_image_format> supportedFormats(cl_mem_object_type type, cl_mem_flags flags);

/// In bytes, for a valid format.
std::size_t pixelSize(cl_image_format format);

struct Channels {
  enum class Encoding : std::uint8_t { Unorm, Snorm, Unsigned, Signed, Float, Packed };

  std::string_view names; ///< "bgra"
  Encoding encoding;
  unsigned sizeBytes; ///< Of each, or of all together if they are packed.
  bool isSrgb;
};

/// For a valid format.
Channels channelsOf(cl_image_format format);

/// The pixel that `write_image*` would store for `color`: four floats, ints or uints, or one float for a depth image.
Pattern encodePixel(cl_image_format format, const void* color);

} // namespace clarify::runtime

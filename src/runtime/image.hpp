#pragma once

#include "runtime/memory.hpp"
#include "runtime/transfer.hpp"

namespace clarify::runtime {

/// An image's geometry in the coordinates of the API's `origin` and `region`, where the layers of an array take the
/// first dimension that the image lacks. So the "rows" of a 1D array are its layers.
struct ImageShape {
  cl_mem_object_type type = CL_MEM_OBJECT_IMAGE2D;
  Size3 extent{1, 1, 1};

  bool isArray() const { return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY; }
  bool hasSlices() const { return isArray() || type == CL_MEM_OBJECT_IMAGE3D; }
  bool hasHeight() const {
    return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D;
  }

  // Each is 0 if the type lacks it, as the queries give them.
  std::size_t height() const { return hasHeight() ? extent[1] : 0; }
  std::size_t depth() const { return type == CL_MEM_OBJECT_IMAGE3D ? extent[2] : 0; }
  std::size_t layers() const { return isArray() ? extent[hasHeight() ? 2 : 1] : 0; }
};

/// As the API means them: a slice is a layer of an array or a plane of a 3D image.
struct ImagePitches {
  std::size_t rowBytes = 0;
  std::size_t sliceBytes = 0;
};

ImagePitches tightPitches(const ImageShape& shape, std::size_t pixelBytes);
std::size_t imageBytes(const ImageShape& shape, const ImagePitches& pitches);
Placement placeImage(const void* start, const ImageShape& shape, const ImagePitches& pitches);
ImageView viewImage(const std::byte* data, cl_image_format format, const ImageShape& shape,
                    const ImagePitches& pitches);

class Image final : public Memory {
public:
  /// `pitches` are those of the source's memory. An image that allocates its own has no padding.
  Image(Context& context, const MemorySource& source, cl_image_format format, const ImageShape& shape,
        const ImagePitches& pitches);

  const cl_image_format& format() const { return format_; }
  const ImageShape& shape() const { return shape_; }
  const ImagePitches& pitches() const { return pitches_; }
  std::size_t pixelBytes() const { return pixelBytes_; }

  Placement placeAt(const Size3& origin) const;
  /// A region of pixels as a box of bytes.
  Size3 boxOf(const Size3& region) const { return {region[0] * pixelBytes_, region[1], region[2]}; }
  ImageView view() const { return viewImage(data(), format_, shape_, pitches_); }

private:
  cl_image_format format_;
  ImageShape shape_;
  ImagePitches pitches_;
  std::size_t pixelBytes_;
};

} // namespace clarify::runtime

#include "runtime/image.hpp"

#include "runtime/pixel_format.hpp"
#include "runtime/saturating.hpp"

#include <algorithm>

namespace clarify::runtime {
namespace {

ImagePitches storedPitches(const MemorySource& source, cl_image_format format, const ImageShape& shape,
                           const ImagePitches& given) {
  return source.parent || (source.flags & CL_MEM_USE_HOST_PTR) ? given : tightPitches(shape, pixelSize(format));
}

int atLeastOne(std::size_t count) { return static_cast<int>(std::max<std::size_t>(count, 1)); }

} // namespace

ImagePitches tightPitches(const ImageShape& shape, std::size_t pixelBytes) {
  std::size_t rowBytes = shape.extent[0] * pixelBytes;
  return {rowBytes, shape.hasSlices() ? rowBytes * atLeastOne(shape.height()) : 0};
}

std::size_t imageBytes(const ImageShape& shape, const ImagePitches& pitches) {
  return shape.hasSlices() ? saturatingMultiplyAdd(pitches.sliceBytes, std::max(shape.layers(), shape.depth()))
                           : saturatingMultiplyAdd(pitches.rowBytes, shape.extent[1]);
}

Placement placeImage(const void* start, const ImageShape& shape, const ImagePitches& pitches) {
  return {placeAt(start).start, shape.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? pitches.sliceBytes : pitches.rowBytes,
          pitches.sliceBytes};
}

Image::Image(Context& context, const MemorySource& source, cl_image_format format, const ImageShape& shape,
             const ImagePitches& pitches)
    : Memory(ObjectKind::Image, context, source, imageBytes(shape, storedPitches(source, format, shape, pitches))),
      format_(format), shape_(shape), pitches_(storedPitches(source, format, shape, pitches)),
      pixelBytes_(pixelSize(format)) {
  if (const void* contents = initialContents())
    copyBox(placeAt({}), placeImage(contents, shape, pitches), boxOf(shape.extent));
  if (parent() && parent()->kind() == ObjectKind::Buffer)
    if (BufferShadow* shadow = static_cast<Buffer*>(parent())->shadow())
      shadow->abandon();
}

Placement Image::placeAt(const Size3& origin) const {
  Placement box = placeImage(data(), shape_, pitches_);
  box.start += origin[0] * pixelBytes_ + origin[1] * box.rowPitchBytes + origin[2] * box.slicePitchBytes;
  return box;
}

ImageView viewImage(const std::byte* data, cl_image_format format, const ImageShape& shape,
                    const ImagePitches& pitches) {
  return {.address = reinterpret_cast<std::uintptr_t>(data),
          .rowPitchBytes = pitches.rowBytes,
          .slicePitchBytes = pitches.sliceBytes,
          .width = atLeastOne(shape.extent[0]),
          .height = atLeastOne(shape.height()),
          .depth = atLeastOne(shape.depth()),
          .layers = atLeastOne(shape.layers()),
          .channelOrder = format.image_channel_order,
          .channelType = format.image_channel_data_type};
}

} // namespace clarify::runtime

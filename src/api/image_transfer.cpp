#include "api/entry_points.hpp"
#include "api/memory_rules.hpp"
#include "runtime/image.hpp"
#include "runtime/pixel_format.hpp"
#include "runtime/saturating.hpp"
#include "support/volume.hpp"

namespace clarify::api {
namespace {

/// The pixels of an image that a command touches.
struct ImageRegion {
  Ref<Image> image;
  Placement placement;
  Size3 pixels;
  Size3 box;
};

ImageRegion resolveRegion(const Enqueue& enqueue, cl_mem handle, const char* name, const size_t* originValues,
                          const char* originName, const size_t* regionValues) {
  Ref<Image> image = enqueue.resolve<Image>(handle, name);
  Size3 origin = readTriple(originValues, originName);
  Size3 region = readRegion(regionValues);
  const Size3& extent = image->shape().extent;
  for (unsigned i = 0; i < 3; ++i)
    if (runtime::saturatingAdd(origin[i], region[i]) > extent[i])
      throw ApiError{CL_INVALID_VALUE,
                     fmt::format("region {} at {} {} does not fit in {}, which has {} pixels", formatSizes(region),
                                 originName, formatSizes(origin), name, formatSizes(extent)),
                     "both are in pixels; where the image lacks a dimension, the origin is 0 and the region 1"};
  return {image, image->placeAt(origin), region, image->boxOf(region)};
}

Placement placeOnHost(const ImageRegion& region, const void* ptr, size_t rowPitch, size_t slicePitch) {
  requirePointer(ptr, "ptr");
  runtime::ImageShape shape{region.image->shape().type, region.pixels};
  runtime::ImagePitches pitches{rowPitch != 0 ? rowPitch : region.box[0], slicePitch};
  require(pitches.rowBytes >= region.box[0], CL_INVALID_VALUE, "the row pitch {} is less than {} pixels of {} bytes",
          rowPitch, region.pixels[0], region.image->pixelBytes());
  require(shape.hasSlices() || slicePitch == 0, CL_INVALID_VALUE,
          "the slice pitch is {}, but must be 0 for a 1D or 2D image", slicePitch);
  size_t sliceBytes = runtime::saturatingMultiplyAdd(pitches.rowBytes, std::max<size_t>(shape.height(), 1));
  if (slicePitch == 0)
    pitches.sliceBytes = sliceBytes;
  require(pitches.sliceBytes >= sliceBytes, CL_INVALID_VALUE, "the slice pitch {} is less than a slice's {} bytes",
          slicePitch, sliceBytes);
  require(imageBytes(shape, pitches) <= PTRDIFF_MAX, CL_INVALID_VALUE,
          "the pitches make the region larger than the address space");
  return placeImage(ptr, shape, pitches);
}

/// In a buffer the pixels lie with no gaps.
Placement placeInBuffer(const ImageRegion& region, const Buffer& buffer, const char* name, size_t offset) {
  require(region.image->shape().type != CL_MEM_OBJECT_IMAGE1D_BUFFER || region.image->parent() != &buffer,
          CL_INVALID_MEM_OBJECT, "the image was created from {}", name);
  requireRange(buffer, name, offset, volume(region.box));
  return {buffer.data() + offset, region.box[0], region.box[0] * region.box[1], buffer.shadow()};
}

cl_int CL_API_CALL clEnqueueReadImage(cl_command_queue queueHandle, cl_mem handle, cl_bool blocking,
                                      const size_t* origin, const size_t* region, size_t rowPitch, size_t slicePitch,
                                      void* ptr, cl_uint waitCount, const cl_event* waitHandles, cl_event* eventOut) {
  return apiCall(__func__, [&] {
    Enqueue enqueue(queueHandle, waitCount, waitHandles, eventOut);
    ImageRegion from = resolveRegion(enqueue, handle, "image", origin, "origin", region);
    Placement to = placeOnHost(from, ptr, rowPitch, slicePitch);
    requireHostReadable(*from.image);
    enqueue.submitCopy(CL_COMMAND_READ_IMAGE, blocking, to, from.placement, from.box, from.image);
  });
}

cl_int CL_API_CALL clEnqueueWriteImage(cl_command_queue queueHandle, cl_mem handle, cl_bool blocking,
                                       const size_t* origin, const size_t* region, size_t rowPitch, size_t slicePitch,
                                       const void* ptr, cl_uint waitCount, const cl_event* waitHandles,
                                       cl_event* eventOut) {
  return apiCall(__func__, [&] {
    Enqueue enqueue(queueHandle, waitCount, waitHandles, eventOut);
    ImageRegion to = resolveRegion(enqueue, handle, "image", origin, "origin", region);
    Placement from = placeOnHost(to, ptr, rowPitch, slicePitch);
    requireHostWritable(*to.image);
    enqueue.submitCopy(CL_COMMAND_WRITE_IMAGE, blocking, to.placement, from, to.box, to.image);
  });
}

cl_int CL_API_CALL clEnqueueCopyImage(cl_command_queue queueHandle, cl_mem sourceHandle, cl_mem targetHandle,
                                      const size_t* sourceOrigin, const size_t* targetOrigin, const size_t* region,
                                      cl_uint waitCount, const cl_event* waitHandles, cl_event* eventOut) {
  return apiCall(__func__, [&] {
    Enqueue enqueue(queueHandle, waitCount, waitHandles, eventOut);
    ImageRegion from = resolveRegion(enqueue, sourceHandle, "src_image", sourceOrigin, "src_origin", region);
    ImageRegion to = resolveRegion(enqueue, targetHandle, "dst_image", targetOrigin, "dst_origin", region);
    auto [sourceOrder, sourceType] = from.image->format();
    auto [targetOrder, targetType] = to.image->format();
    require(sourceOrder == targetOrder && sourceType == targetType, CL_IMAGE_FORMAT_MISMATCH,
            "src_image has the channel order {:#x} and type {:#x}, but dst_image has {:#x} and {:#x}", sourceOrder,
            sourceType, targetOrder, targetType);
    requireNoOverlap(to.placement, from.placement, to.box);
    enqueue.submitCopy(CL_COMMAND_COPY_IMAGE, CL_FALSE, to.placement, from.placement, to.box, from.image, to.image);
  });
}

cl_int CL_API_CALL clEnqueueCopyImageToBuffer(cl_command_queue queueHandle, cl_mem imageHandle, cl_mem bufferHandle,
                                              const size_t* origin, const size_t* region, size_t offset,
                                              cl_uint waitCount, const cl_event* waitHandles, cl_event* eventOut) {
  return apiCall(__func__, [&] {
    Enqueue enqueue(queueHandle, waitCount, waitHandles, eventOut);
    Ref<Buffer> buffer = enqueue.resolve<Buffer>(bufferHandle, "dst_buffer");
    ImageRegion from = resolveRegion(enqueue, imageHandle, "src_image", origin, "src_origin", region);
    Placement to = placeInBuffer(from, *buffer, "dst_buffer", offset);
    enqueue.submitCopy(CL_COMMAND_COPY_IMAGE_TO_BUFFER, CL_FALSE, to, from.placement, from.box, from.image, buffer);
  });
}

cl_int CL_API_CALL clEnqueueCopyBufferToImage(cl_command_queue queueHandle, cl_mem bufferHandle, cl_mem imageHandle,
                                              size_t offset, const size_t* origin, const size_t* region,
                                              cl_uint waitCount, const cl_event* waitHandles, cl_event* eventOut) {
  return apiCall(__func__, [&] {
    Enqueue enqueue(queueHandle, waitCount, waitHandles, eventOut);
    Ref<Buffer> buffer = enqueue.resolve<Buffer>(bufferHandle, "src_buffer");
    ImageRegion to = resolveRegion(enqueue, imageHandle, "dst_image", origin, "dst_origin", region);
    Placement from = placeInBuffer(to, *buffer, "src_buffer", offset);
    enqueue.submitCopy(CL_COMMAND_COPY_BUFFER_TO_IMAGE, CL_FALSE, to.placement, from, to.box, to.image, buffer);
  });
}

cl_int CL_API_CALL clEnqueueFillImage(cl_command_queue queueHandle, cl_mem handle, const void* color,
                                      const size_t* origin, const size_t* region, cl_uint waitCount,
                                      const cl_event* waitHandles, cl_event* eventOut) {
  return apiCall(__func__, [&] {
    Enqueue enqueue(queueHandle, waitCount, waitHandles, eventOut);
    ImageRegion to = resolveRegion(enqueue, handle, "image", origin, "origin", region);
    requirePointer(color, "fill_color");
    enqueue.submitFill(CL_COMMAND_FILL_IMAGE, to.placement, to.box, runtime::encodePixel(to.image->format(), color),
                       to.image);
  });
}

void* CL_API_CALL clEnqueueMapImage(cl_command_queue queueHandle, cl_mem handle, cl_bool blocking, cl_map_flags flags,
                                    const size_t* origin, const size_t* region, size_t* rowPitchOut,
                                    size_t* slicePitchOut, cl_uint waitCount, const cl_event* waitHandles,
                                    cl_event* eventOut, cl_int* errorOut) {
  return apiCreate(__func__, errorOut, [&] {
    Enqueue enqueue(queueHandle, waitCount, waitHandles, eventOut);
    ImageRegion mapped = resolveRegion(enqueue, handle, "image", origin, "origin", region);
    requirePointer(rowPitchOut, "image_row_pitch");
    require(slicePitchOut || !mapped.image->shape().hasSlices(), CL_INVALID_VALUE,
            "image_slice_pitch is NULL, but image is a 3D image or an array");
    *rowPitchOut = mapped.image->pitches().rowBytes;
    if (slicePitchOut)
      *slicePitchOut = mapped.image->pitches().sliceBytes;
    return submitMap(enqueue, CL_COMMAND_MAP_IMAGE, blocking, flags, *mapped.image, mapped.placement);
  });
}

} // namespace

void addImageTransferEntryPoints(cl_icd_dispatch& table) {
  table.clEnqueueReadImage = clEnqueueReadImage;
  table.clEnqueueWriteImage = clEnqueueWriteImage;
  table.clEnqueueCopyImage = clEnqueueCopyImage;
  table.clEnqueueCopyImageToBuffer = clEnqueueCopyImageToBuffer;
  table.clEnqueueCopyBufferToImage = clEnqueueCopyBufferToImage;
  table.clEnqueueFillImage = clEnqueueFillImage;
  table.clEnqueueMapImage = clEnqueueMapImage;
}

} // namespace clarify::api

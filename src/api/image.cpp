#include "runtime/image.hpp"

#include "api/capabilities.hpp"
#include "api/entry_points.hpp"
#include "api/info_writer.hpp"
#include "api/memory_rules.hpp"
#include "runtime/pixel_format.hpp"
#include "runtime/saturating.hpp"
#include "runtime/stand_in.hpp"

#include <algorithm>

namespace clarify::api {
namespace {

using runtime::ImagePitches;
using runtime::ImageShape;
using runtime::MemorySource;

bool isImageType(cl_mem_object_type type) {
  return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

cl_image_format readFormat(const cl_image_format* format) {
  require(format != nullptr, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format is NULL");
  require(runtime::isValidFormat(*format), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "the channel order {:#x} with the channel type {:#x} is not an image format", format->image_channel_order,
          format->image_channel_data_type);
  return *format;
}

ImageShape readShape(const cl_image_desc& desc) {
  require(isImageType(desc.image_type), CL_INVALID_IMAGE_DESCRIPTOR, "image_type {:#x} is not a type of image",
          desc.image_type);
  require(desc.num_mip_levels == 0 && desc.num_samples == 0, CL_INVALID_IMAGE_DESCRIPTOR,
          "num_mip_levels is {} and num_samples is {}, but both must be 0", desc.num_mip_levels, desc.num_samples);
  ImageShape shape{.type = desc.image_type};
  auto* next = shape.extent.begin();
  auto add = [&](const char* name, size_t count, cl_device_info query) {
    const size_t limit = deviceLimit(query);
    require(count >= 1 && count <= limit, CL_INVALID_IMAGE_SIZE, "{} is {}, but must be from 1 to {}", name, count,
            limit);
    *next++ = count;
  };
  const bool is3d = shape.type == CL_MEM_OBJECT_IMAGE3D;
  add("image_width", desc.image_width,
      shape.type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? CL_DEVICE_IMAGE_MAX_BUFFER_SIZE
      : is3d                                     ? CL_DEVICE_IMAGE3D_MAX_WIDTH
                                                 : CL_DEVICE_IMAGE2D_MAX_WIDTH);
  if (shape.hasHeight())
    add("image_height", desc.image_height, is3d ? CL_DEVICE_IMAGE3D_MAX_HEIGHT : CL_DEVICE_IMAGE2D_MAX_HEIGHT);
  if (is3d)
    add("image_depth", desc.image_depth, CL_DEVICE_IMAGE3D_MAX_DEPTH);
  if (shape.isArray())
    add("image_array_size", desc.image_array_size, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
  return shape;
}

/// `code` is the error for a wrong pitch.
ImagePitches readPitches(const cl_image_desc& desc, const ImageShape& shape, size_t pixelBytes, bool hasMemory,
                         cl_int code) {
  ImagePitches pitches = tightPitches(shape, pixelBytes);
  size_t slicePitch = shape.hasSlices() ? desc.image_slice_pitch : 0;
  require(hasMemory || (desc.image_row_pitch == 0 && slicePitch == 0), code,
          "host_ptr is NULL, so the pitches must be 0, not {} and {}", desc.image_row_pitch, slicePitch);
  if (desc.image_row_pitch != 0) {
    require(desc.image_row_pitch >= pitches.rowBytes && desc.image_row_pitch % pixelBytes == 0, code,
            "image_row_pitch is {}, but must be at least {} and a multiple of the pixel's {} bytes",
            desc.image_row_pitch, pitches.rowBytes, pixelBytes);
    pitches.rowBytes = desc.image_row_pitch;
  }
  size_t sliceBytes = runtime::saturatingMultiplyAdd(pitches.rowBytes, std::max<size_t>(shape.height(), 1));
  require(slicePitch == 0 || (slicePitch >= sliceBytes && slicePitch % pitches.rowBytes == 0), code,
          "image_slice_pitch is {}, but must be at least {} and a multiple of the row pitch, {}", slicePitch,
          sliceBytes, pitches.rowBytes);
  if (shape.hasSlices())
    pitches.sliceBytes = std::max(slicePitch, sliceBytes);
  require(imageBytes(shape, pitches) <= PTRDIFF_MAX, code, "the pitches make the image larger than the address space");
  return pitches;
}

bool ordersShareLayout(cl_channel_order first, cl_channel_order second) {
  auto plain = [](cl_channel_order order) -> cl_channel_order {
    return order == CL_sRGBA ? CL_RGBA : order == CL_sBGRA ? CL_BGRA : order == CL_DEPTH ? CL_R : order;
  };
  return plain(first) == plain(second);
}

/// Null if the image has no parent.
Ref<Memory> resolveParent(const Context& context, const cl_image_desc& desc) {
  if (!desc.mem_object && desc.image_type != CL_MEM_OBJECT_IMAGE1D_BUFFER)
    return {};
  if (desc.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
    return resolveIn<Buffer>(context, desc.mem_object, "image_desc->mem_object", CL_INVALID_IMAGE_DESCRIPTOR);
  require(desc.image_type == CL_MEM_OBJECT_IMAGE2D, CL_INVALID_IMAGE_DESCRIPTOR,
          "image_desc->mem_object is not NULL, but only a 1D image buffer or a 2D image can have one");
  return resolveIn<Memory>(context, desc.mem_object, "image_desc->mem_object", CL_INVALID_IMAGE_DESCRIPTOR);
}

/// An image made from another sees the same pixels in another channel order.
ImagePitches pitchesFromImage(const Image& parent, cl_image_format format, const ImageShape& shape) {
  require(parent.shape().type == shape.type && parent.shape().extent == shape.extent, CL_INVALID_IMAGE_DESCRIPTOR,
          "an image made from another must have its type and its size, {} by {}", parent.shape().extent[0],
          parent.shape().extent[1]);
  require(format.image_channel_data_type == parent.format().image_channel_data_type &&
              ordersShareLayout(format.image_channel_order, parent.format().image_channel_order),
          CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "an image made from another must have its channel type, {:#x}, and an order that is compatible with {:#x}",
          parent.format().image_channel_data_type, parent.format().image_channel_order);
  return parent.pitches();
}

cl_mem createImage(cl_context contextHandle, const cl_mem_properties* properties, cl_mem_flags flags,
                   const cl_image_format* formatPointer, const cl_image_desc* desc, void* hostPointer,
                   cl_int pitchError = CL_INVALID_IMAGE_DESCRIPTOR) {
  Ref<Context> context = resolve<Context>(contextHandle, "context");
  cl_image_format format = readFormat(formatPointer);
  require(desc != nullptr, CL_INVALID_IMAGE_DESCRIPTOR, "image_desc is NULL");
  ImageShape shape = readShape(*desc);
  Ref<Memory> parent = resolveParent(*context, *desc);
  // It belongs to the query of formats, but programs pass the same flags to both.
  flags &= ~CL_MEM_KERNEL_READ_AND_WRITE;
  MemorySource source =
      parent ? sourceFromParent(properties, flags, parent) : sourceFromHost(properties, flags, hostPointer);
  require(!parent || !hostPointer, CL_INVALID_HOST_PTR, "host_ptr is not NULL, but the pixels are mem_object's");
  if (!runtime::isSupportedFormat(format, shape.type, source.flags) || !runtime::standIn().hasFormat(format))
    throw ApiError{CL_IMAGE_FORMAT_NOT_SUPPORTED,
                   fmt::format("the device has no images of type {:#x} with the channel order {:#x} and the channel "
                               "type {:#x} for flags {:#x}",
                               shape.type, format.image_channel_order, format.image_channel_data_type, source.flags),
                   "clGetSupportedImageFormats lists the formats"};

  size_t pixelBytes = runtime::pixelSize(format);
  ImagePitches pitches = parent && parent->kind() == ObjectKind::Image
                             ? pitchesFromImage(static_cast<const Image&>(*parent), format, shape)
                             : readPitches(*desc, shape, pixelBytes, parent || hostPointer, pitchError);
  if (parent)
    require(imageBytes(shape, pitches) <= parent->size(), CL_INVALID_IMAGE_SIZE,
            "the image needs {} bytes, but mem_object has {}", imageBytes(shape, pitches), parent->size());
  requireAllocatable(imageBytes(shape, tightPitches(shape, pixelBytes)), CL_MEM_OBJECT_ALLOCATION_FAILURE);
  return publish(makeRef<Image>(*context, source, format, shape, pitches));
}

void queryImage(const Image& image, cl_image_info name, InfoWriter out) {
  bool isOfBuffer = image.parent() && image.parent()->kind() == ObjectKind::Buffer;
  switch (name) {
  case CL_IMAGE_FORMAT: return out.value<cl_image_format>(image.format());
  case CL_IMAGE_ELEMENT_SIZE: return out.value<size_t>(image.pixelBytes());
  case CL_IMAGE_ROW_PITCH: return out.value<size_t>(image.pitches().rowBytes);
  case CL_IMAGE_SLICE_PITCH: return out.value<size_t>(image.pitches().sliceBytes);
  case CL_IMAGE_WIDTH: return out.value<size_t>(image.shape().extent[0]);
  case CL_IMAGE_HEIGHT: return out.value<size_t>(image.shape().height());
  case CL_IMAGE_DEPTH: return out.value<size_t>(image.shape().depth());
  case CL_IMAGE_ARRAY_SIZE: return out.value<size_t>(image.shape().layers());
  case CL_IMAGE_BUFFER: return out.value<cl_mem>(isOfBuffer ? handleOf(image.parent()) : nullptr);
  case CL_IMAGE_NUM_MIP_LEVELS:
  case CL_IMAGE_NUM_SAMPLES: return out.value<cl_uint>(0);
  default: failUnknownQuery(name, "an image");
  }
}

cl_mem CL_API_CALL clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                                 const cl_image_desc* desc, void* hostPointer, cl_int* errorOut) {
  return apiCreate(__func__, errorOut, [&] { return createImage(context, nullptr, flags, format, desc, hostPointer); });
}

cl_mem CL_API_CALL clCreateImageWithProperties(cl_context context, const cl_mem_properties* properties,
                                               cl_mem_flags flags, const cl_image_format* format,
                                               const cl_image_desc* desc, void* hostPointer, cl_int* errorOut) {
  return apiCreate(__func__, errorOut,
                   [&] { return createImage(context, properties, flags, format, desc, hostPointer); });
}

cl_mem CL_API_CALL clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                                   size_t height, size_t rowPitch, void* hostPointer, cl_int* errorOut) {
  return apiCreate(__func__, errorOut, [&] {
    cl_image_desc desc{
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height, .image_row_pitch = rowPitch};
    return createImage(context, nullptr, flags, format, &desc, hostPointer, CL_INVALID_IMAGE_SIZE);
  });
}

cl_mem CL_API_CALL clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                                   size_t height, size_t depth, size_t rowPitch, size_t slicePitch, void* hostPointer,
                                   cl_int* errorOut) {
  return apiCreate(__func__, errorOut, [&] {
    require(depth > 1, CL_INVALID_IMAGE_SIZE, "image_depth is {}, but must be more than 1", depth);
    cl_image_desc desc{.image_type = CL_MEM_OBJECT_IMAGE3D,
                       .image_width = width,
                       .image_height = height,
                       .image_depth = depth,
                       .image_row_pitch = rowPitch,
                       .image_slice_pitch = slicePitch};
    return createImage(context, nullptr, flags, format, &desc, hostPointer, CL_INVALID_IMAGE_SIZE);
  });
}

cl_int CL_API_CALL clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                                              cl_uint capacity, cl_image_format* out, cl_uint* countOut) {
  return apiCall(__func__, [&] {
    resolve<Context>(context, "context");
    requireKnownMemoryFlags(flags, CL_MEM_KERNEL_READ_AND_WRITE);
    require(isImageType(type), CL_INVALID_VALUE, "image_type {:#x} is not a type of image", type);
    require(!out || capacity != 0, CL_INVALID_VALUE, "num_entries is 0, but image_formats is not NULL");
    std::vector<cl_image_format> formats = runtime::supportedFormats(type, flags);
    std::erase_if(formats, [](cl_image_format format) { return !runtime::standIn().hasFormat(format); });
    if (out)
      std::copy_n(formats.begin(), std::min<size_t>(capacity, formats.size()), out);
    if (countOut)
      *countOut = formats.size();
  });
}

cl_int CL_API_CALL clGetImageInfo(cl_mem handle, cl_image_info name, size_t size, void* value, size_t* sizeOut) {
  return apiCall(__func__, [&] { queryImage(*resolve<Image>(handle, "image"), name, {size, value, sizeOut}); });
}

} // namespace

void addImageEntryPoints(cl_icd_dispatch& table) {
  table.clCreateImage = clCreateImage;
  table.clCreateImageWithProperties = clCreateImageWithProperties;
  table.clCreateImage2D = clCreateImage2D;
  table.clCreateImage3D = clCreateImage3D;
  table.clGetSupportedImageFormats = clGetSupportedImageFormats;
  table.clGetImageInfo = clGetImageInfo;
}

} // namespace clarify::api

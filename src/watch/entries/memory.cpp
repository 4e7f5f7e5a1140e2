// Making buffers and images.

#include "watch/checks/argument_mismatch.hpp"
#include "watch/checks/host_memory.hpp"
#include "watch/checks/host_pointer.hpp"
#include "watch/checks/transfer_in_flight.hpp"
#include "watch/checks/unwritten_read.hpp"
#include "watch/entries/entries.hpp"
#include "watch/host/watchpoints.hpp"

#include <algorithm>

namespace clarify::watch {
namespace {

constexpr cl_mem_flags hostPointerFlags = CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// Fills in the flags, type and layout as the driver gives them, with `bytes` counting from 0.
void describe(Memory& memory) {
  const Table& table = memory.driver->table();
  memory.flags = ask<cl_mem_flags>(table.clGetMemObjectInfo, memory, CL_MEM_FLAGS);
  memory.type = ask<cl_mem_object_type>(table.clGetMemObjectInfo, memory, CL_MEM_TYPE);
  if (memory.type == CL_MEM_OBJECT_BUFFER || memory.type == CL_MEM_OBJECT_PIPE) {
    memory.bytes = {0, ask<std::size_t>(table.clGetMemObjectInfo, memory, CL_MEM_SIZE)};
    return;
  }
  auto image = [&](cl_image_info name) { return ask<std::size_t>(table.clGetImageInfo, memory, name); };
  bool isRowArray = memory.type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  std::size_t layers = image(CL_IMAGE_ARRAY_SIZE);
  memory.extent = {image(CL_IMAGE_WIDTH), std::max<std::size_t>(isRowArray ? layers : image(CL_IMAGE_HEIGHT), 1),
                   std::max<std::size_t>({image(CL_IMAGE_DEPTH), isRowArray ? 0 : layers, 1})};
  memory.elementBytes = image(CL_IMAGE_ELEMENT_SIZE);
  memory.rowPitch = image(isRowArray ? CL_IMAGE_SLICE_PITCH : CL_IMAGE_ROW_PITCH);
  memory.slicePitch = isRowArray ? 0 : image(CL_IMAGE_SLICE_PITCH);
  memory.bytes = memory.pixels(std::array<std::size_t, 3>{}.data(), memory.extent.data());
  memory.rowPitch = memory.rowPitch != 0 ? memory.rowPitch : memory.extent[0] * memory.elementBytes;
  memory.slicePitch = memory.slicePitch != 0 ? memory.slicePitch : memory.extent[1] * memory.rowPitch;
}

void share(Memory& memory, std::shared_ptr<Storage> storage, std::uint64_t offsetBytes) {
  memory.storage = std::move(storage);
  memory.bytes = memory.bytes.movedBy(offsetBytes);
}

/// `host` is where its first contents are, if it has any.
void giveStorage(Call& call, Memory& memory, const Region& host) {
  bool isLent = (memory.flags & CL_MEM_USE_HOST_PTR) != 0;
  if (std::shared_ptr<Storage> block = isLent ? svmBlockAt(host.start()) : nullptr)
    return share(memory, block, host.start() - block->svmAddress);

  auto storage = std::make_shared<Storage>(memory.type == CL_MEM_OBJECT_BUFFER ? "buffer" : "image",
                                           memory.bytes.span(), call.site());
  {
    Unlock unlock;
    storage->contents = call.driver().contentsOf(static_cast<cl_mem>(memory.inner));
    storage->findGap = call.driver().gapFinderOf(static_cast<cl_mem>(memory.inner));
  }
  memory.storage = storage;
  if (isLent)
    host_pointer::onLent(*storage, host);
  if (host.empty())
    unwritten_read::onCreated(*storage);
  else
    argument_mismatch::onUpload(*storage, host, call.site());
}

template <auto Function>
cl_mem createAnyBuffer(cl_mem_flags flags, std::size_t size, void* pointer, cl_int* status, auto... leading) {
  return enter<Function>(Purpose::Prepare, status, [&](auto& call) {
    Region host = (flags & hostPointerFlags) != 0 ? Region(0, size).from(pointer) : Region();
    // The driver itself knows where an SVM block ends, and has an error code for it.
    bool isLent = (flags & CL_MEM_USE_HOST_PTR) != 0;
    if (!(isLent && svmBlockAt(host.start())) && !host_memory::isSafeToUse(call, host, isLent))
      throw Refusal{CL_INVALID_HOST_PTR};
    if (!isLent)
      transfer_in_flight::onReadByCall(call, host);
    Watchpoints::beforeCopying(host.span());
    std::shared_ptr<Memory> buffer = call.wrap(call.forward(leading..., flags, size, pointer));
    if (buffer) {
      buffer->flags = flags;
      buffer->bytes = {0, size};
      giveStorage(call, *buffer, host);
    }
    return handleOf<cl_mem>(buffer);
  });
}

cl_mem createBuffer(cl_context context, cl_mem_flags flags, std::size_t size, void* pointer, cl_int* status) {
  return createAnyBuffer<&Table::clCreateBuffer>(flags, size, pointer, status, context);
}

cl_mem createBufferWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                  std::size_t size, void* pointer, cl_int* status) {
  return createAnyBuffer<&Table::clCreateBufferWithProperties>(flags, size, pointer, status, context, properties);
}

cl_mem createSubBuffer(cl_mem parentHandle, cl_mem_flags flags, cl_buffer_create_type type, const void* info,
                       cl_int* status) {
  auto finish = [&](Call&, const std::shared_ptr<Memory>& part) {
    if (!part)
      return;
    auto& parent = static_cast<Memory&>(*part->parent);
    describe(*part);
    share(*part, parent.storage, parent.bytes.start() + static_cast<const cl_buffer_region*>(info)->origin);
  };
  return create<&Table::clCreateSubBuffer, Purpose::Prepare, cl_mem>(finish, parentHandle, flags, type, info, status);
}

/// The size of a pixel is the driver's to say, so the host's memory is judged after the call.
void finishImage(Call& call, const std::shared_ptr<Memory>& image, const cl_image_desc& shape, const void* pointer) {
  if (!image)
    return;
  describe(*image);
  if (image->parent->handle->kind == Kind::Memory) {
    auto& parent = static_cast<Memory&>(*image->parent);
    return share(*image, parent.storage, parent.bytes.start());
  }
  Region host =
      image->pixelsElsewhere(image->extent.data(), shape.image_row_pitch, shape.image_slice_pitch).from(pointer);
  host_memory::isSafeToUse(call, host, (image->flags & CL_MEM_USE_HOST_PTR) != 0);
  giveStorage(call, *image, host);
}

template <auto Function>
cl_mem createAnyImage(const cl_image_desc* shape, void* pointer, cl_int* status, cl_context context, auto... leading) {
  return enter<Function>(Purpose::Prepare, status, [&](auto& call) {
    call.resolve(context);
    cl_image_desc inner = shape != nullptr ? *shape : cl_image_desc{};
    // For the other types the field means nothing, and programs leave it uninitialised.
    bool mayShare = inner.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER || findHandle(inner.buffer) != nullptr;
    std::shared_ptr<Memory> parent = mayShare ? call.resolve(inner.buffer, CL_INVALID_IMAGE_DESCRIPTOR) : nullptr;
    inner.buffer = parent ? static_cast<cl_mem>(parent->inner) : inner.buffer;
    auto image = call.wrap(call.forward(context, leading..., shape != nullptr ? &inner : nullptr, pointer), parent);
    finishImage(call, image, inner, pointer);
    return handleOf<cl_mem>(image);
  });
}

cl_mem createImage(cl_context context, cl_mem_flags flags, const cl_image_format* format, const cl_image_desc* shape,
                   void* pointer, cl_int* status) {
  return createAnyImage<&Table::clCreateImage>(shape, pointer, status, context, flags, format);
}

cl_mem createImageWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                 const cl_image_format* format, const cl_image_desc* shape, void* pointer,
                                 cl_int* status) {
  return createAnyImage<&Table::clCreateImageWithProperties>(shape, pointer, status, context, properties, flags,
                                                             format);
}

cl_mem createImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* format, std::size_t width,
                     std::size_t height, std::size_t rowPitch, void* pointer, cl_int* status) {
  auto finish = [&](Call& call, const std::shared_ptr<Memory>& image) {
    finishImage(call, image, {.image_row_pitch = rowPitch}, pointer);
  };
  return create<&Table::clCreateImage2D, Purpose::Prepare, cl_mem>(finish, context, flags, format, width, height,
                                                                   rowPitch, pointer, status);
}

cl_mem createImage3D(cl_context context, cl_mem_flags flags, const cl_image_format* format, std::size_t width,
                     std::size_t height, std::size_t depth, std::size_t rowPitch, std::size_t slicePitch, void* pointer,
                     cl_int* status) {
  auto finish = [&](Call& call, const std::shared_ptr<Memory>& image) {
    finishImage(call, image, {.image_row_pitch = rowPitch, .image_slice_pitch = slicePitch}, pointer);
  };
  return create<&Table::clCreateImage3D, Purpose::Prepare, cl_mem>(finish, context, flags, format, width, height, depth,
                                                                   rowPitch, slicePitch, pointer, status);
}

/// Pipes, and objects shared with a graphics API, whose contents come from where we cannot see.
template <auto Function, class... Parameters> cl_mem createForeignMemory(Parameters... arguments) {
  auto finish = [](Call& call, const std::shared_ptr<Memory>& memory) {
    if (!memory)
      return;
    describe(*memory);
    memory->storage = std::make_shared<Storage>("memory object", memory->bytes.span(), call.site());
  };
  return create<Function, Purpose::Prepare, cl_mem>(finish, arguments...);
}

template <auto... Functions> void addForeignMemoryEntries(Table& table) {
  ((table.*Functions = createForeignMemory<Functions>), ...);
}

} // namespace

void addMemoryEntries(Table& table) {
  table.clCreateBuffer = createBuffer;
  table.clCreateBufferWithProperties = createBufferWithProperties;
  table.clCreateSubBuffer = createSubBuffer;
  table.clCreateImage = createImage;
  table.clCreateImageWithProperties = createImageWithProperties;
  table.clCreateImage2D = createImage2D;
  table.clCreateImage3D = createImage3D;
  addForeignMemoryEntries<&Table::clCreatePipe, &Table::clCreateFromGLBuffer, &Table::clCreateFromGLTexture,
                          &Table::clCreateFromGLTexture2D, &Table::clCreateFromGLTexture3D,
                          &Table::clCreateFromGLRenderbuffer, &Table::clCreateFromEGLImageKHR>(table);
}

} // namespace clarify::watch

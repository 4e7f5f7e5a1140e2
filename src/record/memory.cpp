#include "record/memory.hpp"

#include "capture/layout.hpp"
#include "record/entries.hpp"
#include "record/snapshot.hpp"
#include "report/reporter.hpp"
#include "support/volume.hpp"

#include <map>

namespace clarify::record {
namespace {

std::map<std::uint64_t, std::shared_ptr<Memory>, std::greater<>> svmAllocations;

template <class T> T askMemory(cl_mem handle, cl_mem_info name) {
  return ask<T, &Table::clGetMemObjectInfo>(handle, name);
}

capture::Image shapeOfImage(cl_mem handle, cl_mem_object_type type) {
  auto size = [&](cl_image_info name) {
    return std::max<std::uint64_t>(ask<std::size_t, &Table::clGetImageInfo>(handle, name), 1);
  };
  auto format = ask<cl_image_format, &Table::clGetImageInfo>(handle, CL_IMAGE_FORMAT);
  capture::Size3 extent{size(CL_IMAGE_WIDTH), 1, 1};
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
    extent[1] = size(CL_IMAGE_ARRAY_SIZE);
  else if (type != CL_MEM_OBJECT_IMAGE1D && type != CL_MEM_OBJECT_IMAGE1D_BUFFER)
    extent[1] = size(CL_IMAGE_HEIGHT);
  if (type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D)
    extent[2] = size(type == CL_MEM_OBJECT_IMAGE3D ? CL_IMAGE_DEPTH : CL_IMAGE_ARRAY_SIZE);
  return {type, format.image_channel_order, format.image_channel_data_type,
          static_cast<std::uint32_t>(size(CL_IMAGE_ELEMENT_SIZE)), extent};
}

void describeImage(Memory& memory, cl_mem_object_type type) {
  auto askImage = [&]<class T>(T, cl_image_info name) { return ask<T, &Table::clGetImageInfo>(memory.handle, name); };
  capture::Image& image = memory.shape.image.emplace(shapeOfImage(memory.handle, type));
  memory.shape.sizeBytes = volume(image.extent) * image.pixelBytes;
  if (!memory.parent)
    memory.parent = Memories::find(askImage(cl_mem(), CL_IMAGE_BUFFER));
  if (memory.parent && type == CL_MEM_OBJECT_IMAGE2D)
    image.rowPitch = askImage(std::size_t(), CL_IMAGE_ROW_PITCH);
  if (memory.parent && memory.parent->shape.image)
    memory.opaque = "an image that is made from another";
  if (askImage(cl_uint(), CL_IMAGE_NUM_MIP_LEVELS) > 1 || askImage(cl_uint(), CL_IMAGE_NUM_SAMPLES) > 1)
    memory.opaque = "an image with several levels or samples";
}

void adoptForeignMemory(cl_mem handle) {
  adoptMemory(handle)->opaque = "a pipe, or an object that is shared with a graphics API";
}

/// A buffer starts with the bytes that it was given, whatever the driver makes of them. Reading it back instead would
/// also force an upload that the driver may wrongly put off.
cl_mem finishBuffer(cl_mem handle, cl_mem_flags flags, const void* pointer) {
  if (handle == nullptr)
    return nullptr;
  auto lock = session::lock();
  std::shared_ptr<Memory> buffer = adoptMemory(handle);
  if ((flags & CL_MEM_COPY_HOST_PTR) != 0 && session::isOpen() && !session::isNarrowed())
    assumeContents(*buffer, {static_cast<const std::byte*>(pointer), buffer->shape.sizeBytes});
  return handle;
}

cl_mem createBuffer(cl_context context, cl_mem_flags flags, std::size_t size, void* pointer, cl_int* status) {
  return finishBuffer(vendorOf(context).clCreateBuffer(context, flags, size, pointer, status), flags, pointer);
}

cl_mem createBufferWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                  std::size_t size, void* pointer, cl_int* status) {
  cl_mem handle = vendorOf(context).clCreateBufferWithProperties(context, properties, flags, size, pointer, status);
  if (handle == nullptr || properties == nullptr || *properties == 0)
    return finishBuffer(handle, flags, pointer);
  // The properties may import memory from elsewhere.
  auto lock = session::lock();
  std::shared_ptr<Memory> buffer = adoptMemory(handle);
  buffer->isShared = true;
  skip({buffer});
  return handle;
}

void* allocateSvm(cl_context context, cl_svm_mem_flags flags, std::size_t size, cl_uint alignment) {
  void* pointer = vendorOf(context).clSVMAlloc(context, flags, size, alignment);
  if (pointer == nullptr)
    return nullptr;
  auto lock = session::lock();
  auto address = reinterpret_cast<std::uintptr_t>(pointer);
  svmAllocations[address] = std::make_shared<Memory>(
      Memory{.shape = {.flags = flags, .sizeBytes = size, .svmAddress = address},
             .site = report::currentCallSite(),
             .opaque = (flags & CL_MEM_SVM_ATOMICS) != 0 ? "SVM that the host may change while a kernel runs" : "",
             .isShared = true});
  return pointer;
}

void freeSvm(cl_context context, void* pointer) {
  {
    auto lock = session::lock();
    forgetSvm(pointer);
  }
  vendorOf(context).clSVMFree(context, pointer);
}

} // namespace

Announcement::~Announcement() {
  if (id != 0)
    session::write(capture::Release{id});
}

Extent Memory::extent() const {
  std::uint64_t span = shape.image ? capture::spanOf(*shape.image).value_or(0) : shape.sizeBytes;
  return {shape.offsetBytes, shape.offsetBytes + span};
}

capture::Id Memory::announce() {
  if (announcement.id == 0) {
    capture::Memory record = shape;
    record.parent = parent ? root().announce() : 0;
    record.site = session::idOf(site);
    record.id = announcement.id = session::newId();
    session::write(record);
  }
  return announcement.id;
}

std::shared_ptr<Memory> adoptMemory(cl_mem handle) {
  Memory memory{.handle = handle,
                .parent = Memories::find(askMemory<cl_mem>(handle, CL_MEM_ASSOCIATED_MEMOBJECT)),
                .shape = {.flags = askMemory<cl_mem_flags>(handle, CL_MEM_FLAGS),
                          .sizeBytes = askMemory<std::size_t>(handle, CL_MEM_SIZE)},
                .site = report::currentCallSite()};
  auto type = askMemory<cl_mem_object_type>(handle, CL_MEM_TYPE);
  if (type == CL_MEM_OBJECT_BUFFER)
    memory.shape.offsetBytes = memory.parent ? askMemory<std::size_t>(handle, CL_MEM_OFFSET) : 0;
  else if (type != CL_MEM_OBJECT_PIPE)
    describeImage(memory, type);

  memory.isShared = (memory.shape.flags & CL_MEM_USE_HOST_PTR) != 0;
  if (memory.parent) {
    memory.shape.offsetBytes += memory.parent->shape.offsetBytes;
  } else if (auto* lent = memory.isShared ? askMemory<void*>(handle, CL_MEM_HOST_PTR) : nullptr;
             auto block = svmAt(lent)) {
    memory.parent = std::move(block);
    memory.shape.offsetBytes = reinterpret_cast<std::uintptr_t>(lent) - memory.parent->shape.svmAddress;
    memory.opaque = memory.shape.image ? "an image that lies in SVM" : "";
  }
  if (memory.parent && memory.opaque.empty())
    memory.opaque = memory.extent().end <= memory.root().shape.sizeBytes ? memory.parent->opaque
                                                                         : "an object that is larger than its parent";
  return Memories::add(handle, std::move(memory));
}

std::shared_ptr<Memory> svmAt(const void* address) {
  auto place = reinterpret_cast<std::uintptr_t>(address);
  auto below = svmAllocations.lower_bound(place);
  bool holds = below != svmAllocations.end() && place - below->first < below->second->shape.sizeBytes;
  return holds ? below->second : nullptr;
}

void forgetSvm(const void* address) {
  if (auto freed = svmAllocations.extract(reinterpret_cast<std::uintptr_t>(address)))
    freed.mapped()->opaque = "SVM that has been freed";
}

void skip(const std::vector<std::shared_ptr<Memory>>& objects) {
  capture::Skipped skipped;
  for (const std::shared_ptr<Memory>& object : objects) {
    Memory& root = object->root();
    root.seenInEra = 0;
    if (root.opaque.empty() && session::isOpen() && !std::exchange(root.isSkipped, true))
      skipped.memory.push_back(root.announce());
  }
  if (!skipped.memory.empty())
    session::write(skipped);
}

void skipEverything() {
  std::vector<std::shared_ptr<Memory>> all = Memories::all();
  for (const auto& [address, allocation] : svmAllocations)
    all.push_back(allocation);
  skip(all);
}

void addMemoryEntries(Table& table) {
  Memories::addEntries(table);
  intercept(table.clCreateBuffer, createBuffer);
  intercept(table.clCreateBufferWithProperties, createBufferWithProperties);
  intercept(table.clSVMAlloc, allocateSvm);
  intercept(table.clSVMFree, freeSvm);
  interceptCreation<adoptMemory, &Table::clCreateSubBuffer, &Table::clCreateImage, &Table::clCreateImageWithProperties,
                    &Table::clCreateImage2D, &Table::clCreateImage3D>(table);
  interceptCreation<adoptForeignMemory, &Table::clCreatePipe, &Table::clCreateFromGLBuffer,
                    &Table::clCreateFromGLTexture, &Table::clCreateFromGLTexture2D, &Table::clCreateFromGLTexture3D,
                    &Table::clCreateFromGLRenderbuffer, &Table::clCreateFromEGLImageKHR>(table);
}

} // namespace clarify::record

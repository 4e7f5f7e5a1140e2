#include "diagnose/vendor_objects.hpp"

#include "diagnose/view.hpp"
#include "runtime/image.hpp"
#include "runtime/pixel_format.hpp"

#include <ranges>

namespace clarify::diagnose {
namespace {

constexpr cl_mem_flags accessFlags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
constexpr Size3 start{};

} // namespace

VendorObjects::~VendorObjects() {
  on_.api.clFinish(on_.queue);
  for (const std::function<void()>& cleanUp : std::views::reverse(cleanUps_))
    cleanUp();
}

cl_mem VendorObjects::makeObject(const capture::Memory& memory, std::byte* contents) {
  const cl_icd_dispatch& api = on_.api;
  const cl_mem_flags flags = (memory.flags & accessFlags) | (contents ? CL_MEM_COPY_HOST_PTR : 0);
  if (memory.parent != 0 && !handles_.contains(memory.parent))
    return create(api.clCreateBuffer, on_.context, flags | CL_MEM_USE_HOST_PTR, memory.sizeBytes,
                  svm(memory.parent) + memory.offsetBytes);
  cl_mem parent = memory.parent != 0 ? handle(memory.parent) : nullptr;
  if (parent && (!memory.image || memory.offsetBytes != 0)) {
    const cl_buffer_region region{memory.offsetBytes, memory.image ? rowsOf(memory).span() : memory.sizeBytes};
    parent = create(api.clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
    if (!memory.image)
      return parent;
    atEnd([&api, parent] { api.clReleaseMemObject(parent); });
  }
  if (!memory.image)
    return create(api.clCreateBuffer, on_.context, flags, memory.sizeBytes, contents);

  // The driver reads as many bytes as the format says, whatever the capture does.
  const cl_image_format format = formatOf(*memory.image);
  if (!runtime::isValidFormat(format) || runtime::pixelSize(format) != memory.image->pixelBytes)
    throw VendorError{CL_IMAGE_FORMAT_NOT_SUPPORTED};
  const runtime::ImageShape shape{memory.image->type, memory.image->extent};
  cl_image_desc description{shape.type,    shape.extent[0], shape.height(),
                            shape.depth(), shape.layers(),  memory.image->rowPitch};
  description.buffer = parent;
  return create(api.clCreateImage, on_.context, flags, &format, &description, contents);
}

void VendorObjects::make() {
  const cl_icd_dispatch& api = on_.api;
  const auto keep = [&](const capture::Memory& memory, std::byte* contents) {
    atEnd([&api, made = handles_[memory.id] = makeObject(memory, contents)] { api.clReleaseMemObject(made); });
  };
  for (const auto& [root, contents] : command_.begin.before) {
    const capture::Memory& memory = command_.memory.at(root);
    if (memory.svmAddress == 0) {
      keep(memory, contents.bytes().data());
      continue;
    }
    void* block = api.clSVMAlloc ? api.clSVMAlloc(on_.context, memory.flags, memory.sizeBytes, 0) : nullptr;
    if (!block)
      throw VendorError{CL_MEM_OBJECT_ALLOCATION_FAILURE};
    atEnd([this, block] { on_.api.clSVMFree(on_.context, block); });
    pointers_.add(memory, svm_[root] = static_cast<std::byte*>(block));
  }
  for (const auto& [root, contents] : command_.begin.before) {
    if (!svm(root))
      continue;
    std::vector<std::byte> bytes = contents.bytes();
    if (command_.launch())
      pointers_.translate(bytes);
    check(api.clEnqueueSVMMemcpy(on_.queue, CL_TRUE, svm(root), bytes.data(), bytes.size(), 0, nullptr, nullptr));
  }
  for (const auto& [id, memory] : command_.memory)
    if (memory.parent != 0)
      keep(memory, nullptr);
}

std::vector<capture::Snapshot> VendorObjects::snapshots() const {
  const cl_icd_dispatch& api = on_.api;
  std::vector<capture::Snapshot> after;
  for (const auto& [root, contents] : command_.begin.before) {
    const capture::Memory& memory = command_.memory.at(root);
    std::vector<std::byte> bytes(memory.sizeBytes);
    check(svm(root)
              ? api.clEnqueueSVMMemcpy(on_.queue, CL_TRUE, bytes.data(), svm(root), bytes.size(), 0, nullptr, nullptr)
          : memory.image ? api.clEnqueueReadImage(on_.queue, handle(root), CL_TRUE, start.data(),
                                                  memory.image->extent.data(), 0, 0, bytes.data(), 0, nullptr, nullptr)
                         : api.clEnqueueReadBuffer(on_.queue, handle(root), CL_TRUE, 0, bytes.size(), bytes.data(), 0,
                                                   nullptr, nullptr));
    if (svm(root) && command_.launch())
      pointers_.restore(bytes);
    after.push_back({root, capture::Contents::of(bytes)});
  }
  return after;
}

} // namespace clarify::diagnose

// The clGet*Info functions, some of whose answers hold handles.

#include "watch/checks/deadlock.hpp"
#include "watch/command.hpp"
#include "watch/entries/entries.hpp"

#include <cstring>
#include <span>

namespace clarify::watch {
namespace {

template <class T> T load(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T)); // NOLINT(bugprone-sizeof-expression)
  return value;
}

void store(std::byte* bytes, void* handle) { std::memcpy(bytes, &handle, sizeof handle); }

/// Query names are distinct across all kinds of object.
void wrapAnswer(Call& call, cl_uint name, std::span<std::byte> answer) {
  for (std::size_t offset = 0; offset + sizeof(void*) <= answer.size(); offset += sizeof(void*)) {
    std::byte* word = &answer[offset];
    switch (name) {
    case CL_DEVICE_PARENT_DEVICE:
    case CL_CONTEXT_DEVICES:
    case CL_QUEUE_DEVICE:
    case CL_PROGRAM_DEVICES: store(word, handBackDevice(call, load<cl_device_id>(word))); break;
    case CL_DEVICE_PLATFORM:
    case CL_QUEUE_CONTEXT:
    case CL_QUEUE_DEVICE_DEFAULT:
    case CL_MEM_CONTEXT:
    case CL_MEM_ASSOCIATED_MEMOBJECT:
    case CL_IMAGE_BUFFER:
    case CL_SAMPLER_CONTEXT:
    case CL_PROGRAM_CONTEXT:
    case CL_KERNEL_CONTEXT:
    case CL_KERNEL_PROGRAM:
    case CL_EVENT_COMMAND_QUEUE:
    case CL_EVENT_CONTEXT: store(word, handBack(load<void*>(word))); break;
    case CL_CONTEXT_PROPERTIES:
      if (offset / sizeof(void*) % 2 == 1 && load<cl_context_properties>(word - sizeof(void*)) == CL_CONTEXT_PLATFORM)
        store(word, handBack(load<void*>(word)));
      break;
    default: return;
    }
  }
}

void forwardQuery(auto& call, auto handle, cl_uint name, std::size_t capacity, void* value, std::size_t* sizeOut) {
  std::size_t ownSize = 0;
  std::size_t* size = sizeOut != nullptr ? sizeOut : &ownSize;
  if (call.forward(handle, name, capacity, value, size) == CL_SUCCESS && value != nullptr)
    wrapAnswer(call, name, {static_cast<std::byte*>(value), std::min(*size, capacity)});
}

template <auto Function, ApiHandle H>
cl_int getInfo(H handle, cl_uint name, std::size_t capacity, void* value, std::size_t* size) {
  return enter<Function>(Purpose::Query, [&](auto& call) { forwardQuery(call, handle, name, capacity, value, size); });
}

cl_int getEventInfo(cl_event handle, cl_event_info name, std::size_t capacity, void* value, std::size_t* size) {
  return enter<&Table::clGetEventInfo>(Purpose::Query, [&](auto& call) {
    std::shared_ptr<Event> event = call.resolve(handle);
    forwardQuery(call, handle, name, capacity, value, size);
    if (!call.succeeded() || name != CL_EVENT_COMMAND_EXECUTION_STATUS || value == nullptr)
      return;
    auto status = load<cl_int>(static_cast<std::byte*>(value));
    if (deadlock::staysQueued(call, *event)) {
      status = CL_QUEUED;
      std::memcpy(value, &status, sizeof status);
    }
    if (status <= CL_COMPLETE)
      observeFinished(event->clock);
  });
}

/// It answers only for a command that has finished.
cl_int getEventProfilingInfo(cl_event handle, cl_profiling_info name, std::size_t capacity, void* value,
                             std::size_t* size) {
  return enter<&Table::clGetEventProfilingInfo>(Purpose::Query, [&](auto& call) {
    std::shared_ptr<Event> event = call.resolve(handle);
    if (call.forward(handle, name, capacity, value, size) == CL_SUCCESS && value != nullptr)
      observeFinished(event->clock);
  });
}

template <auto... Functions> void addInfoEntries(Table& table) { ((table.*Functions = getInfo<Functions>), ...); }

} // namespace

void* handBack(Object* object) {
  if (object == nullptr)
    return nullptr;
  object->handle->handedBack = true;
  return object->handle;
}

void* handBack(const void* inner) { return handBack(findByInner(inner)); }

void* handBackDevice(Call& call, cl_device_id inner) {
  void* known = handBack(inner);
  return known != nullptr ? known : handleOf<cl_device_id>(call.wrap(inner));
}

void addQueryEntries(Table& table) {
  addInfoEntries<&Table::clGetDeviceInfo, &Table::clGetContextInfo, &Table::clGetCommandQueueInfo,
                 &Table::clGetMemObjectInfo, &Table::clGetImageInfo, &Table::clGetSamplerInfo, &Table::clGetProgramInfo,
                 &Table::clGetKernelInfo>(table);
  table.clGetEventInfo = getEventInfo;
  table.clGetEventProfilingInfo = getEventProfilingInfo;
  addPlainEntries<Purpose::Query, &Table::clGetPlatformInfo, &Table::clGetSupportedImageFormats,
                  &Table::clGetProgramBuildInfo, &Table::clGetKernelWorkGroupInfo, &Table::clGetKernelArgInfo,
                  &Table::clGetKernelSubGroupInfo, &Table::clGetKernelSubGroupInfoKHR, &Table::clGetPipeInfo,
                  &Table::clGetGLObjectInfo, &Table::clGetGLTextureInfo, &Table::clGetDeviceAndHostTimer,
                  &Table::clGetHostTimer>(table);
}

} // namespace clarify::watch

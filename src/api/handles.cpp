#include "api/handles.hpp"

namespace clarify::api {
namespace {

/// The platform and the device never die, and have no state of their own.
struct RootHandle {
  const cl_icd_dispatch* dispatch = &dispatchTable();
};

const char* describe(ObjectKind kind) {
  switch (kind) {
  case ObjectKind::Context: return "a context";
  case ObjectKind::Queue: return "a command-queue";
  case ObjectKind::Buffer: return "a buffer";
  case ObjectKind::Image: return "an image";
  case ObjectKind::Sampler: return "a sampler";
  case ObjectKind::Program: return "a program";
  case ObjectKind::Kernel: return "a kernel";
  case ObjectKind::Event: break;
  }
  return "an event";
}

[[noreturn]] void failWrongHandle(const void* handle, const Name& name, cl_int code, const char* wanted) {
  if (!handle)
    fail(code, "{} is NULL, not {}", name.text(), wanted);
  if (handle == platformId() || handle == deviceId())
    fail(code, "{} is a {}, not {}", name.text(), handle == deviceId() ? "device" : "platform", wanted);
  HandleTable::Entry entry = HandleTable::find(handle);
  if (!entry.kind)
    fail(code, "{} is {}, which is not the handle of {} or of any other object", name.text(), handle, wanted);
  if (!entry.object)
    fail(code, "{} is {} that has already been released", name.text(), describe(*entry.kind));
  fail(code, "{} is {}, not {}", name.text(), describe(*entry.kind), wanted);
}

} // namespace

std::string Name::text() const { return index ? fmt::format("{}[{}]", parameter, *index) : parameter; }

Ref<runtime::Object> resolveObject(const void* handle, const Name& name, cl_int code, ObjectKind kind,
                                   ObjectKind otherKind) {
  HandleTable::Entry entry = HandleTable::find(handle);
  if (!entry.object || (entry.kind != kind && entry.kind != otherKind))
    failWrongHandle(handle, name, code, kind == otherKind ? describe(kind) : "a memory object");
  return std::move(entry.object);
}

cl_platform_id platformId() {
  static RootHandle platform;
  return reinterpret_cast<cl_platform_id>(&platform);
}

cl_device_id deviceId() {
  static RootHandle device;
  return reinterpret_cast<cl_device_id>(&device);
}

void requirePlatform(cl_platform_id platform) {
  if (platform != platformId())
    failWrongHandle(platform, "platform", CL_INVALID_PLATFORM, "a platform");
}

void requireDevice(cl_device_id device, const Name& name) {
  if (device != deviceId())
    failWrongHandle(device, name, CL_INVALID_DEVICE, "a device");
}

void requireDeviceList(cl_uint count, const cl_device_id* devices) {
  requireCountMatches(count, "num_devices", devices, "device_list");
  for (cl_uint i = 0; i < count; ++i)
    requireDevice(devices[i], {"device_list", i});
}

} // namespace clarify::api

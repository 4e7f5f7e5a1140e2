// The recorder as an ICD: one platform for each of the vendors', with the host checks in front.

#include "record/crash_witness.hpp"
#include "record/entries.hpp"
#include "record/sequence.hpp"
#include "record/snapshot.hpp"
#include "report/reporter.hpp"
#include "watch/driver.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clarify::record {
namespace {

using ErrorCallback = void (*)(const char*, const void*, std::size_t, void*);

cl_context counted(cl_context context) {
  if (context != nullptr)
    report::countContext();
  return context;
}

const void* platformIn(const cl_context_properties* properties) {
  for (; properties != nullptr && properties[0] != 0; properties += 2)
    if (properties[0] == CL_CONTEXT_PLATFORM)
      return reinterpret_cast<const void*>(properties[1]);
  return nullptr;
}

cl_context createContext(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                         ErrorCallback notify, void* userData, cl_int* status) {
  const Table& vendor = vendorOf(count != 0 && devices != nullptr ? devices[0] : platformIn(properties));
  return counted(vendor.clCreateContext(properties, count, devices, notify, userData, status));
}

cl_context createContextFromType(const cl_context_properties* properties, cl_device_type type, ErrorCallback notify,
                                 void* userData, cl_int* status) {
  return counted(vendorOf(platformIn(properties)).clCreateContextFromType(properties, type, notify, userData, status));
}

class RecordedDriver final : public watch::Driver {
public:
  using Driver::Driver;

  std::optional<compiler::KernelInfo> describe(cl_kernel kernel) const override { return describeKernel(kernel); }

  bool fillUnwritten(cl_command_queue queue, cl_mem buffer, std::size_t offset, std::size_t sizeBytes,
                     std::uint32_t pattern) const override {
    auto lock = session::lock();
    std::shared_ptr<Memory> memory = Memories::find(buffer);
    Queue side = memory ? queueBeside(queue) : nullptr;
    if (!side)
      return false;
    memory->root().seenInEra = 0;
    // Not a fill, which OpenCL 1.1 lacks.
    std::vector<std::uint32_t> words(sizeBytes / sizeof pattern, pattern);
    return vendorOf(queue).clEnqueueWriteBuffer(side.get(), buffer, CL_TRUE, offset, sizeBytes, words.data(), 0,
                                                nullptr, nullptr) == CL_SUCCESS &&
           vendorOf(queue).clFinish(side.get()) == CL_SUCCESS;
  }

  void afterExtension(const watch::ExtensionCall& call) const override {
    auto lock = session::lock();
    if (call.memory != nullptr) {
      std::shared_ptr<Memory> memory = adoptMemory(call.memory);
      memory->isShared = true;
      skip({memory});
    }
    if (call.name.starts_with("clSetKernelArg"))
      noteUnseenArgument(reinterpret_cast<const void*>(call.arguments[0]), static_cast<cl_uint>(call.arguments[1]));
    if (call.queue == nullptr)
      return;
    report::submitNotChecked(fmt::format("{}: it belongs to an extension that Clarify does not have", call.name));
    forgetContents();
    skipEverything();
    noteUnseenWork(call.queue);
  }
};

cl_platform_id standBefore(cl_platform_id vendor) {
  auto& table = *new Table(tableOf(vendor));
  for (auto add : {addMemoryEntries, addProgramEntries, addKernelEntries, addTransferEntries, addEventEntries})
    add(table);
  intercept(table.clCreateContext, createContext);
  intercept(table.clCreateContextFromType, createContextFromType);
  return watch::watchPlatform(vendor, *new RecordedDriver(table));
}

const std::vector<cl_platform_id>& platforms() {
  static const std::vector<cl_platform_id> all = [] {
    crash_witness::install(session::noteCrashElsewhere);
    std::vector<cl_platform_id> handles;
    if (vendorPlatforms().empty())
      report::submitNotChecked("the program found no OpenCL driver; `clarify PROGRAM` runs it on Clarify's own device");
    // The first platform to be watched gets the calls that name none.
    cl_platform_id first = vendorPlatforms().empty() ? nullptr : standBefore(defaultPlatform());
    for (const Platform& platform : vendorPlatforms())
      handles.push_back(platform.handle == defaultPlatform() ? first : standBefore(platform.handle));
    return handles;
  }();
  return all;
}

cl_int getPlatformIds(cl_uint capacity, cl_platform_id* handles, cl_uint* count) {
  if (handles != nullptr)
    std::copy_n(platforms().begin(), std::min<std::size_t>(capacity, platforms().size()), handles);
  if (count != nullptr)
    *count = platforms().size();
  return platforms().empty() ? CL_PLATFORM_NOT_FOUND_KHR : CL_SUCCESS;
}

cl_int getPlatformInfo(cl_platform_id platform, cl_platform_info name, std::size_t capacity, void* value,
                       std::size_t* size) {
  return vendorOf(platform).clGetPlatformInfo(platform, name, capacity, value, size);
}

void* findFunction(std::string_view name) {
  if (name == "clIcdGetPlatformIDsKHR")
    return reinterpret_cast<void*>(getPlatformIds);
  if (name == "clGetPlatformInfo")
    return reinterpret_cast<void*>(getPlatformInfo);
  // The loader's own protocol is between it and us.
  if (name.starts_with("clIcd"))
    return nullptr;
  for (cl_platform_id platform : platforms())
    if (void* function =
            vendorOf(platform).clGetExtensionFunctionAddressForPlatform(platform, std::string(name).c_str()))
      return function;
  return nullptr;
}

} // namespace
} // namespace clarify::record

extern "C" [[gnu::visibility("default")]] void* CL_API_CALL clGetExtensionFunctionAddress(const char* name) {
  return name != nullptr ? clarify::record::findFunction(name) : nullptr;
}

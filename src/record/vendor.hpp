#pragma once

#include <CL/cl_icd.h>

#include <memory>
#include <string>
#include <vector>

/// The vendors' drivers. The recorder passes their handles on as they are.
namespace clarify::record {

using Table = cl_icd_dispatch;

struct Platform {
  cl_platform_id handle;
  std::string library;
  std::size_t index; ///< Among the library's.
};

/// Loads the library as an ICD loader does. Empty if it is no driver.
std::vector<Platform> platformsOf(const std::string& library);

/// Those that the program would see without us, in the order in which its loader would meet them.
const std::vector<Platform>& vendorPlatforms();

/// For a call that names none: the first with a GPU, as the loader prefers, or else the first. There must be one.
cl_platform_id defaultPlatform();

/// The functions of the driver that made the handle. A null handle is the default platform's to refuse.
inline const Table& vendorOf(const void* handle) {
  return **static_cast<const Table* const*>(handle != nullptr ? handle : defaultPlatform());
}

template <auto Function> struct Releaser {
  void operator()(auto* handle) const { (vendorOf(handle).*Function)(handle); }
};
using Event = std::unique_ptr<_cl_event, Releaser<&Table::clReleaseEvent>>;
using Queue = std::unique_ptr<_cl_command_queue, Releaser<&Table::clReleaseCommandQueue>>;

/// A new queue to the same device, for when `queue` may stand still. None is kept, since it would keep its context
/// alive.
Queue queueBeside(cl_command_queue queue);

/// The platform's table, with null for the entries of later versions of OpenCL, which it may not even have room for.
Table tableOf(cl_platform_id platform);

std::vector<cl_device_id> devicesOf(cl_platform_id platform, cl_device_type type = CL_DEVICE_TYPE_ALL);

/// Zero if the driver does not answer.
template <class T, auto Query, class Handle> T ask(Handle handle, cl_uint name) {
  T value{};
  (vendorOf(handle).*Query)(handle, name, sizeof(T), &value, nullptr); // NOLINT(bugprone-sizeof-expression)
  return value;
}

template <class T, auto Query, class Handle> std::vector<T> askList(Handle handle, cl_uint name) {
  constexpr std::size_t elementBytes = sizeof(T); // NOLINT(bugprone-sizeof-expression)
  std::size_t sizeBytes = 0;
  (vendorOf(handle).*Query)(handle, name, 0, nullptr, &sizeBytes);
  std::vector<T> values(sizeBytes / elementBytes);
  if (!values.empty())
    (vendorOf(handle).*Query)(handle, name, values.size() * elementBytes, values.data(), nullptr);
  return values;
}

template <auto Query, class Handle> std::string askText(Handle handle, cl_uint name) {
  std::vector<char> text = askList<char, Query>(handle, name);
  text.push_back(0);
  return text.data();
}

} // namespace clarify::record

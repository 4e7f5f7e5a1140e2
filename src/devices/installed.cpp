#include "devices/installed.hpp"

#include <fmt/core.h>

#include <dlfcn.h>

#include <stdexcept>

namespace clarify::devices {
namespace {

template <class Handle> std::vector<Handle> listHandles(auto list, auto... arguments) {
  cl_uint count = 0;
  if (list(arguments..., 0, nullptr, &count) != CL_SUCCESS)
    return {};
  std::vector<Handle> handles(count);
  return list(arguments..., count, handles.data(), nullptr) == CL_SUCCESS ? handles : std::vector<Handle>{};
}

} // namespace

std::vector<Installed> findInstalled() {
  void* loader = dlopen("libOpenCL.so.1", RTLD_NOW);
  if (!loader)
    throw std::runtime_error(fmt::format("cannot open the OpenCL loader: {}", dlerror()));
  const auto getPlatforms = reinterpret_cast<decltype(&clGetPlatformIDs)>(dlsym(loader, "clGetPlatformIDs"));
  const auto getDevices = reinterpret_cast<decltype(&clGetDeviceIDs)>(dlsym(loader, "clGetDeviceIDs"));

  std::vector<Installed> all;
  const auto platforms = listHandles<cl_platform_id>(getPlatforms);
  for (std::uint32_t index = 0; index < platforms.size(); ++index)
    for (unsigned next = 0;
         cl_device_id device : listHandles<cl_device_id>(getDevices, platforms[index], CL_DEVICE_TYPE_ALL))
      all.push_back({fmt::format("{}:{}", index, next++), index, device, describeQueries(device)});
  if (all.empty())
    throw std::runtime_error("no OpenCL device is installed. `clarify PROGRAM` needs none");
  return all;
}

} // namespace clarify::devices

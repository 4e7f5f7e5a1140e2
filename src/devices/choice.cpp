#include "devices/choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <fstream>

namespace clarify::devices {
namespace {

struct Vendor {
  std::string_view key;
  const char* platformName;
  const char* name;
  std::uint64_t id;
  cl_device_type type;
  std::uint32_t subGroupSize;
};

constexpr Vendor vendors[] = {
    {"amd", "AMD Accelerated Parallel Processing", "Advanced Micro Devices, Inc.", 0x1002, CL_DEVICE_TYPE_GPU, 64},
    {"arm", "ARM Platform", "ARM", 0x13b5, CL_DEVICE_TYPE_GPU, 16},
    {"intel", "Intel(R) OpenCL Graphics", "Intel(R) Corporation", 0x8086, CL_DEVICE_TYPE_GPU, 16},
    {"nvidia", "NVIDIA CUDA", "NVIDIA Corporation", 0x10de, CL_DEVICE_TYPE_GPU, 32},
    {"pocl", "Portable Computing Language", "The pocl project", 0x10006, CL_DEVICE_TYPE_CPU, 0},
};

void takeNames(const std::string& key, Description& description) {
  const auto* vendor = std::ranges::find(vendors, key, &Vendor::key);
  if (vendor == std::end(vendors)) {
    std::string known;
    for (const Vendor& other : vendors)
      known.append(known.empty() ? "" : ", ").append(other.key);
    throw std::invalid_argument(fmt::format("the vendor `{}` is not one of {}", key, known));
  }
  description.answers["CL_PLATFORM_NAME"] = vendor->platformName;
  description.answers["CL_PLATFORM_VENDOR"] = description.answers["CL_DEVICE_VENDOR"] = vendor->name;
  description.answers["CL_DEVICE_VENDOR_ID"] = vendor->id;
  description.answers["CL_DEVICE_TYPE"] = vendor->type;
  description.subGroupSize = vendor->subGroupSize;
}

Description load(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(mostJsonBytes + 1, '\0');
  if (!file || file.read(text.data(), std::ssize(text)).bad())
    throw std::invalid_argument(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  text.resize(file.gcount());
  try {
    return fromJson(text);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(fmt::format("{} describes no device: {}", path, error.what()));
  }
}

} // namespace

Description chosenBy(const report::Settings& settings) {
  Description description = settings.likePath.empty() ? Description{} : load(settings.likePath);
  if (!settings.vendor.empty())
    takeNames(settings.vendor, description);
  if (settings.platformCount != 0)
    description.platformIndex = settings.platformCount - 1;
  if (settings.subGroupSize != 0)
    description.subGroupSize = settings.subGroupSize;
  return description;
}

} // namespace clarify::devices

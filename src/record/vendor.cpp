#include "record/vendor.hpp"

#include "record/meeting.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>

namespace clarify::record {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// A loader that is not the system's, such as conda's, looks in the etc/ beside its own lib/.
fs::path defaultFolder() {
  fs::path folder = variable("OPENCL_VENDOR_PATH");
  auto visit = [](dl_phdr_info* module, std::size_t, void* data) {
    fs::path library = module->dlpi_name;
    std::error_code ignored;
    fs::path own = fs::canonical(library, ignored).parent_path().parent_path() / "etc/OpenCL/vendors";
    if (library.filename().string().starts_with("libOpenCL") && own.is_absolute() && fs::is_directory(own, ignored))
      *static_cast<fs::path*>(data) = own;
    return 0;
  };
  if (folder.empty())
    dl_iterate_phdr(visit, &folder);
  return folder.empty() ? "/etc/OpenCL/vendors" : folder;
}

std::string libraryNamedIn(const fs::path& icdFile) {
  std::string line;
  std::getline(std::ifstream(icdFile), line);
  return line.erase(line.find_last_not_of(" \t\r") + 1);
}

/// The rules are those of libOpenCL(7) and of Khronos's loader together.
std::vector<std::string> vendorLibraries() {
  std::vector<std::string> libraries;
  std::istringstream filenames(variable(filenamesVariable));
  for (std::string name; std::getline(filenames, name, ':');)
    libraries.push_back(name);

  fs::path vendors = variable(vendorsVariable);
  std::error_code ignored;
  if (vendors.empty() || fs::is_directory(vendors, ignored)) {
    for (const fs::path& file : fs::directory_iterator(vendors.empty() ? defaultFolder() : vendors, ignored))
      if (file.extension() == ".icd")
        libraries.push_back(libraryNamedIn(file));
  } else if (vendors.extension() == ".icd") {
    fs::path installed = defaultFolder() / vendors;
    libraries.push_back(libraryNamedIn(fs::exists(installed, ignored) ? installed : vendors));
  } else {
    libraries.push_back(vendors);
  }
  // Our own platform is listed if it is registered, and the recorder when one of our commands runs inside another.
  std::erase_if(libraries, [](const fs::path& name) {
    return name.empty() || name.filename().string().starts_with("libclarify");
  });
  return libraries;
}

} // namespace

std::vector<Platform> platformsOf(const std::string& library) {
  void* module = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  auto* find = reinterpret_cast<void* (*)(const char*)>(
      module != nullptr ? dlsym(module, "clGetExtensionFunctionAddress") : nullptr);
  auto* list = reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(find != nullptr ? find("clIcdGetPlatformIDsKHR") : nullptr);
  cl_uint count = 0;
  if (list == nullptr || list(0, nullptr, &count) != CL_SUCCESS)
    return {};
  std::vector<cl_platform_id> handles(count);
  std::vector<Platform> platforms;
  if (list(count, handles.data(), nullptr) == CL_SUCCESS)
    for (cl_platform_id handle : handles)
      platforms.push_back({handle, library, platforms.size()});
  return platforms;
}

const std::vector<Platform>& vendorPlatforms() {
  static const std::vector<Platform> platforms = [] {
    std::vector<Platform> all;
    for (const std::string& library : vendorLibraries())
      for (Platform& platform : platformsOf(library))
        if (std::ranges::find(all, platform.handle, &Platform::handle) == all.end())
          all.push_back(std::move(platform));
    return all;
  }();
  return platforms;
}

cl_platform_id defaultPlatform() {
  static auto* const chosen = [] {
    const std::vector<Platform>& all = vendorPlatforms();
    auto withGpu = std::ranges::find_if(all, [&](const Platform& platform) {
      return all.size() == 1 || !devicesOf(platform.handle, CL_DEVICE_TYPE_GPU).empty();
    });
    return (withGpu != all.end() ? *withGpu : all.front()).handle;
  }();
  return chosen;
}

Queue queueBeside(cl_command_queue queue) {
  return Queue(vendorOf(queue).clCreateCommandQueue(
      ask<cl_context, &Table::clGetCommandQueueInfo>(queue, CL_QUEUE_CONTEXT),
      ask<cl_device_id, &Table::clGetCommandQueueInfo>(queue, CL_QUEUE_DEVICE), 0, nullptr));
}

Table tableOf(cl_platform_id platform) {
  std::string version = askText<&Table::clGetPlatformInfo>(platform, CL_PLATFORM_VERSION);
  std::size_t sizeBytes = version >= "OpenCL 3.0"   ? sizeof(Table)
                          : version >= "OpenCL 2.2" ? offsetof(Table, clCreateBufferWithProperties)
                          : version >= "OpenCL 2.1" ? offsetof(Table, clSetProgramReleaseCallback)
                          : version >= "OpenCL 2.0" ? offsetof(Table, clGetKernelSubGroupInfoKHR)
                          : version >= "OpenCL 1.2" ? offsetof(Table, clGetDeviceIDsFromD3D11KHR)
                                                    : offsetof(Table, clCreateSubDevices);
  Table table{};
  std::memcpy(&table, &vendorOf(platform), sizeBytes);
  return table;
}

std::vector<cl_device_id> devicesOf(cl_platform_id platform, cl_device_type type) {
  cl_uint count = 0;
  vendorOf(platform).clGetDeviceIDs(platform, type, 0, nullptr, &count);
  std::vector<cl_device_id> devices(count);
  if (count != 0)
    vendorOf(platform).clGetDeviceIDs(platform, type, count, devices.data(), nullptr);
  return devices;
}

} // namespace clarify::record

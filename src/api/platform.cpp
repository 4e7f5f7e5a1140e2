#include "api/capabilities.hpp"
#include "api/entry_points.hpp"
#include "api/handles.hpp"
#include "api/info_writer.hpp"
#include "api/stand_in.hpp"

namespace clarify::api {
namespace {

/// The answer of `clGetPlatformIDs` and `clGetDeviceIDs`.
template <class Handle>
void listOne(Handle handle, cl_uint capacity, Handle* out, const char* outName, cl_uint* countOut) {
  require(!out || capacity != 0, CL_INVALID_VALUE, "num_entries is 0, but {} is not NULL", outName);
  require(out || countOut, CL_INVALID_VALUE, "{0} and num_{0} are both NULL", outName);
  if (out)
    *out = handle;
  if (countOut)
    *countOut = 1;
}

/// What NULL means is left to the implementation.
void requirePlatformOrNull(cl_platform_id platform) { requirePlatform(platform ? platform : platformId()); }

void queryPlatform(cl_platform_info name, InfoWriter out) {
  switch (name) {
  case CL_PLATFORM_PROFILE: return out.text(profileName);
  case CL_PLATFORM_VERSION: return out.text(versionText);
  case CL_PLATFORM_NUMERIC_VERSION: return out.value<cl_version>(numericVersion);
  case CL_PLATFORM_NAME:
  case CL_PLATFORM_VENDOR:
  case CL_PLATFORM_ICD_SUFFIX_KHR: return out.text(productName);
  case CL_PLATFORM_EXTENSIONS: return out.text(joinNames(extensions()));
  case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return out.array<cl_name_version>(extensions());
  case CL_PLATFORM_HOST_TIMER_RESOLUTION: return out.value<cl_ulong>(1);
  default: failUnknownQuery(name, "a platform");
  }
}

cl_int CL_API_CALL clGetPlatformIDs(cl_uint capacity, cl_platform_id* platforms, cl_uint* countOut) {
  return apiCall(__func__, [&] { listOne(platformId(), capacity, platforms, "platforms", countOut); });
}

cl_int CL_API_CALL clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t size, void* value,
                                     size_t* sizeOut) {
  return apiCall(__func__, [&] {
    requirePlatformOrNull(platform);
    answerAsStandIn(devices::Query::Subject::Platform, name, {size, value, sizeOut},
                    [name](InfoWriter out) { queryPlatform(name, out); });
  });
}

cl_int CL_API_CALL clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id* devices,
                                  cl_uint* countOut) {
  return apiCall(__func__, [&] {
    requirePlatformOrNull(platform);
    // Many programs look at the count rather than at CL_DEVICE_NOT_FOUND.
    if (countOut)
      *countOut = 0;
    requireDeviceOfType(type);
    listOne(deviceId(), capacity, devices, "devices", countOut);
    // The loader only counts the devices of each type.
    if (devices)
      noteDeviceChosen(type);
  });
}

void* CL_API_CALL clGetExtensionFunctionAddress(const char* name) { return findLoaderFunction(name); }

void* CL_API_CALL clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  return platform == platformId() ? findLoaderFunction(name) : nullptr;
}

// Unloading is a hint, and the compiler library holds the code of the kernels.
cl_int CL_API_CALL clUnloadCompiler() { return CL_SUCCESS; }

cl_int CL_API_CALL clUnloadPlatformCompiler(cl_platform_id platform) {
  return apiCall(__func__, [&] { requirePlatform(platform); });
}

} // namespace

const cl_icd_dispatch& dispatchTable() {
  static const cl_icd_dispatch table = [] {
    cl_icd_dispatch entries{};
    for (auto add :
         {addPlatformEntryPoints, addDeviceEntryPoints, addContextEntryPoints, addQueueEntryPoints, addEventEntryPoints,
          addMemoryEntryPoints, addBufferEntryPoints, addRectangleEntryPoints, addImageEntryPoints,
          addImageTransferEntryPoints, addSamplerEntryPoints, addSvmEntryPoints, addProgramEntryPoints,
          addKernelEntryPoints, addKernelArgumentEntryPoints, addLaunchEntryPoints, addUnsupportedEntryPoints})
      add(entries);
    return entries;
  }();
  return table;
}

void addPlatformEntryPoints(cl_icd_dispatch& table) {
  table.clGetPlatformIDs = clGetPlatformIDs;
  table.clGetPlatformInfo = clGetPlatformInfo;
  table.clGetDeviceIDs = clGetDeviceIDs;
  table.clGetExtensionFunctionAddress = clGetExtensionFunctionAddress;
  table.clGetExtensionFunctionAddressForPlatform = clGetExtensionFunctionAddressForPlatform;
  table.clUnloadCompiler = clUnloadCompiler;
  table.clUnloadPlatformCompiler = clUnloadPlatformCompiler;
}

} // namespace clarify::api

// The one function that an ICD loader looks up in the library. It reaches the rest through a handle's dispatch table.
#include "api/entry_points.hpp"
#include "api/platform.hpp"
#include "api/stand_in.hpp"
#include "devices/stand_in_extension.hpp"
#include "runtime/stand_in.hpp"

#include <algorithm>
#include <string_view>

namespace clarify::api {
namespace {

constexpr cl_uint highestPlatformIndex = 7;

cl_platform_id outermostPlatform() {
  static auto* const platform = watch::wrapPlatform(platformId(), dispatchTable());
  return platform;
}

const cl_icd_dispatch& outermostTable() {
  return **reinterpret_cast<const cl_icd_dispatch* const*>(outermostPlatform());
}

cl_int CL_API_CALL getPlatformIds(cl_uint capacity, cl_platform_id* platforms, cl_uint* countOut) {
  cl_int code = dispatchTable().clGetPlatformIDs(capacity, platforms, countOut);
  if (code != CL_SUCCESS)
    return code;
  // A program may pick its platform by the index that it has on another machine.
  const cl_uint count = std::min(runtime::standIn().description.platformIndex, highestPlatformIndex) + 1;
  if (platforms)
    std::fill_n(platforms, std::min(capacity, count), outermostPlatform());
  if (countOut)
    *countOut = count;
  return code;
}

} // namespace

void* findLoaderFunction(const char* name) {
  if (name && std::string_view(name) == "clIcdGetPlatformIDsKHR")
    return reinterpret_cast<void*>(getPlatformIds);
  if (name && std::string_view(name) == "clGetPlatformInfo")
    return reinterpret_cast<void*>(outermostTable().clGetPlatformInfo);
  if (name && std::string_view(name) == devices::standInFunctionName)
    return reinterpret_cast<void*>(devices::StandIn{clStandInCLARIFY});
  return nullptr;
}

} // namespace clarify::api

extern "C" [[gnu::visibility("default")]] void* CL_API_CALL clGetExtensionFunctionAddress(const char* name) {
  return clarify::api::findLoaderFunction(name);
}

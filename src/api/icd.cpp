// The one function that an ICD loader looks up in the library. It reaches the rest through a handle's dispatch table.
#include "api/platform.hpp"

#include <string_view>

namespace {

cl_platform_id outermostPlatform() {
  static auto* const platform = clarify::watch::wrapPlatform(clarify::api::platformId(), clarify::api::dispatchTable());
  return platform;
}

const cl_icd_dispatch& outermostTable() {
  return **reinterpret_cast<const cl_icd_dispatch* const*>(outermostPlatform());
}

cl_int CL_API_CALL getPlatformIds(cl_uint capacity, cl_platform_id* platforms, cl_uint* countOut) {
  cl_int code = clarify::api::dispatchTable().clGetPlatformIDs(capacity, platforms, countOut);
  if (code == CL_SUCCESS && platforms)
    platforms[0] = outermostPlatform();
  return code;
}

} // namespace

extern "C" [[gnu::visibility("default")]] void* CL_API_CALL clGetExtensionFunctionAddress(const char* name) {
  if (name && std::string_view(name) == "clIcdGetPlatformIDsKHR")
    return reinterpret_cast<void*>(getPlatformIds);
  if (name && std::string_view(name) == "clGetPlatformInfo")
    return reinterpret_cast<void*>(outermostTable().clGetPlatformInfo);
  return nullptr;
}

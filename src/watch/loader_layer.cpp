// An ICD loader finds the driver by reading through a call's first handle, so it would crash on a junk one and answer
// for a null one before we saw either. Named in OPENCL_LAYERS, the library is handed those calls first.

#include "watch/call.hpp"

#include <CL/cl_layer.h>

#include <algorithm>
#include <cstring>
#include <vector>

namespace clarify::watch {
namespace {

constexpr cl_uint tableEntries = sizeof(Table) / sizeof(void*);

/// Beside another platform, a handle that is not ours need not be junk.
bool isOnlyPlatform(const Table& loader) {
  cl_uint count = 0;
  loader.clGetPlatformIDs(0, nullptr, &count);
  std::vector<cl_platform_id> platforms(count);
  loader.clGetPlatformIDs(count, platforms.data(), nullptr);
  Lock lock;
  return count != 0 && std::ranges::all_of(platforms, [](cl_platform_id each) { return findHandle(each) != nullptr; });
}

/// The loader keeps the functions that it implements itself.
Table layerTable(const Table& loader) {
  Table table = dispatchTable();
  table.clGetPlatformIDs = loader.clGetPlatformIDs;
  table.clGetExtensionFunctionAddress = loader.clGetExtensionFunctionAddress;
  table.clGetExtensionFunctionAddressForPlatform = loader.clGetExtensionFunctionAddressForPlatform;
  return table;
}

} // namespace
} // namespace clarify::watch

using namespace clarify::watch;

extern "C" [[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info name, size_t capacity, void* value,
                                                                size_t* size) {
  constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || (value != nullptr && capacity < sizeof version))
    return CL_INVALID_VALUE;
  if (value != nullptr)
    std::memcpy(value, &version, sizeof version);
  if (size != nullptr)
    *size = sizeof version;
  return CL_SUCCESS;
}

extern "C" [[gnu::visibility("default")]] cl_int clInitLayer(cl_uint entries, const Table* loader, cl_uint* entriesOut,
                                                             const Table** tableOut) {
  *entriesOut = std::min(entries, tableEntries);
  *tableOut = loader;
  if (entries >= tableEntries && isOnlyPlatform(*loader)) {
    static const Table table = layerTable(*loader);
    *tableOut = &table;
  }
  return CL_SUCCESS;
}

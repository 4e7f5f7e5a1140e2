#include "record/binary_cache.hpp"

#include "capture/decode.hpp"
#include "capture/encode.hpp"
#include "record/meeting.hpp"
#include "runtime/disk_cache.hpp"
#include "support/clock.hpp"

#include <cstring>

namespace clarify::record {
namespace {

std::string keyOf(std::span<const unsigned char> binary) {
  return "origin of " + runtime::digest({reinterpret_cast<const char*>(binary.data()), binary.size()});
}

const std::string& markOfCache() {
  static const std::string mark = [] {
    constexpr const char* key = "mark of this cache";
    constexpr std::size_t letters = 6;
    if (!runtime::loadFromCache(key))
      runtime::storeInCache(key, runtime::digest(std::to_string(nowNanoseconds())).substr(0, letters));
    return " (Clarify " + runtime::loadFromCache(key).value_or("without a cache") + ")";
  }();
  return mark;
}

} // namespace

void keepOrigin(std::span<const unsigned char> binary, const capture::Program& origin) {
  if (origin.opaque.empty())
    runtime::storeInCache(keyOf(binary), capture::encode(origin));
}

std::optional<capture::Program> originOf(std::span<const unsigned char> binary) {
  std::optional<std::string> stored = runtime::loadFromCache(keyOf(binary));
  if (!stored)
    return std::nullopt;
  return std::get<capture::Program>(std::get<capture::Record>(capture::decode(std::as_bytes(std::span(*stored)), {})));
}

cl_int getDeviceInfoForCaches(cl_device_id device, cl_device_info name, std::size_t capacity, void* value,
                              std::size_t* size) {
  if (name != CL_DRIVER_VERSION || device == nullptr)
    return vendorOf(device).clGetDeviceInfo(device, name, capacity, value, size);
  std::string version = askText<&Table::clGetDeviceInfo>(device, name) + markOfCache();
  // A program whose array fits the vendor's answer must not fail on ours.
  if (value != nullptr && capacity <= version.size())
    return vendorOf(device).clGetDeviceInfo(device, name, capacity, value, size);
  if (value != nullptr)
    std::memcpy(value, version.c_str(), version.size() + 1);
  if (size != nullptr)
    *size = version.size() + 1;
  return CL_SUCCESS;
}

} // namespace clarify::record

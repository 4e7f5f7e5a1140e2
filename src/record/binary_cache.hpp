#pragma once

#include "capture/records.hpp"
#include "record/vendor.hpp"

/// Programs store the binaries that a driver gives them, and load those on their next run. The binaries stay the
/// vendor's own, so that they also serve a run without us; their sources go into our cache, under the binary's hash.
namespace clarify::record {

void keepOrigin(std::span<const unsigned char> binary, const capture::Program& origin);
std::optional<capture::Program> originOf(std::span<const unsigned char> binary);

/// `clGetDeviceInfo`, with a mark after the driver's version. Programs key their caches by that, so they then pass over
/// the binaries that runs without us have stored. The mark changes if our cache is emptied.
cl_int getDeviceInfoForCaches(cl_device_id device, cl_device_info name, std::size_t capacity, void* value,
                              std::size_t* size);

} // namespace clarify::record

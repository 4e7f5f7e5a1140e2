#pragma once

#include "capture/records.hpp"
#include "devices/description.hpp"

#include <set>

/// What only running a kernel can tell of a vendor's device. That is done in another process and kept in the cache, so
/// that the program's first launch is still the driver's first.
namespace clarify::record {

const devices::Description& descriptionOf(cl_device_id device);

/// What the device's compiler makes of these names, when given those of `options` that bear on macros. Names that it
/// could not be asked about are left out.
std::vector<capture::Macro> macrosOf(cl_device_id device, const std::set<std::string>& names,
                                     const std::string& options);

} // namespace clarify::record

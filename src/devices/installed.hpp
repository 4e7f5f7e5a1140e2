#pragma once

#include "devices/description.hpp"

namespace clarify::devices {

struct Installed {
  std::string number; ///< "platform:device"
  std::uint32_t platformIndex;
  cl_device_id handle;
  Description description;
};

/// Opens the ICD loader, and with it every driver. Throws std::runtime_error if there is no device.
std::vector<Installed> findInstalled();

} // namespace clarify::devices

#pragma once

#include <fstream>
#include <string>
#include <string_view>

namespace clarify {

/// Whether a debugger or another tracer is attached to this process.
inline bool isTraced() {
  constexpr std::string_view field = "TracerPid:\t";
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);)
    if (line.starts_with(field))
      return line.substr(field.size()) != "0";
  return false;
}

} // namespace clarify

#pragma once

#include <cstring>
#include <string>

namespace clarify::report {

/// "signal 11 (Segmentation fault)"
inline std::string signalName(int signal) {
  return "signal " + std::to_string(signal) + " (" + strsignal(signal) + ')';
}

} // namespace clarify::report

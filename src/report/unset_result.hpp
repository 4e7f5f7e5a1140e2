#pragma once

#include "report/finding.hpp"

namespace clarify::report {

/// Bytes of a buffer that come from an uninitialised value, and the warning that was given when the host read them.
struct UnsetResult {
  std::uint64_t address = 0;
  std::uint64_t sizeBytes = 0;
  Finding finding;
};

} // namespace clarify::report

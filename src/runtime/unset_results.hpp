#pragma once

#include "report/unset_result.hpp"

#include <optional>

/// The last few uninitialised results that were read back, for whoever can see the host use them. Thread-safe.
namespace clarify::runtime {

void keepUnsetResult(report::UnsetResult result);
std::optional<report::UnsetResult> takeUnsetResult(std::uint64_t address, std::uint64_t sizeBytes);

} // namespace clarify::runtime

#pragma once

#include <filesystem>

namespace clarify::report {

/// An empty file among the journals. A process that cannot write its journal says so by removing it, which needs no
/// room on the disk.
inline std::filesystem::path sealIn(const std::filesystem::path& journals) { return journals / "seal"; }

} // namespace clarify::report

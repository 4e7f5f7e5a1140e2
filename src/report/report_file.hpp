#pragma once

#include "report/report.hpp"

namespace clarify::report {

/// Throws std::system_error if no report could be written to `path`. Changes nothing.
void requireWritable(const std::string& path);

/// Writes each file whole or not at all. Says on stderr which it could not write, and then returns false.
bool writeReportFiles(const Report& report, std::span<const std::string> paths);

} // namespace clarify::report

#pragma once

#include "report/report.hpp"
#include "report/settings.hpp"

namespace clarify::report {

/// Throws std::system_error if no report could be written to `path`. Changes nothing.
void requireWritable(const std::string& path);

/// Writes the file whole or not at all. Throws std::system_error.
void writeFile(const std::string& path, const std::string& text);

/// Saves the findings so far, for the case that this process is killed. It leaves out links and pipes.
void writeInterimReports(const Report& report, const Settings& settings);

/// Writes each report whole or not at all, and the new suppressions.
/// Says on stderr which it could not write, and then returns false.
bool writeReportFiles(const Report& report, const Settings& settings);

} // namespace clarify::report

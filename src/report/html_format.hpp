#pragma once

#include "report/report.hpp"
#include "report/settings.hpp"

namespace clarify::report {

/// One page that needs no other file, and has no script.
std::string formatHtml(const Report& report, const Settings& settings);

} // namespace clarify::report

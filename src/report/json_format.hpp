#pragma once

#include "report/report.hpp"

#include <iosfwd>

namespace clarify::report {

std::string formatJson(const Report& report);

/// Reads what any release has written, and passes over keys that it does not know. Throws std::runtime_error.
Report parseJson(std::istream& text);

} // namespace clarify::report

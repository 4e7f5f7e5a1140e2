#pragma once

#include "report/report.hpp"

namespace clarify::report {

std::string formatJson(const Report& report);

} // namespace clarify::report

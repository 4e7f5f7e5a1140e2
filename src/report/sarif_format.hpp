#pragma once

#include "report/report.hpp"

namespace clarify::report {

/// SARIF 2.1.0. Paths are relative to the root of the current folder's repository, as code-scanning services want them.
std::string formatSarif(const Report& report);

} // namespace clarify::report

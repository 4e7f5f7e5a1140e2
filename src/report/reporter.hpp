#pragma once

#include "report/finding.hpp"

/// What the parts inside the user's process tell the report. Everything here is thread-safe.
namespace clarify::report {

/// The checks that are on in this process (`CLARIFY_CHECKS`).
CheckSet enabledChecks();

/// The user's call stack at the OpenCL call in progress on this thread. Unknown when no check is on.
CallSite currentCallSite();

void submit(Finding finding);

/// Counts a launch that ran on our device, for the closing line.
void countLaunch();

} // namespace clarify::report

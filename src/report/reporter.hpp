#pragma once

#include "report/finding.hpp"

/// What the parts inside the user's process tell the report. Everything here is thread-safe.
namespace clarify::report {

/// The checks that are on in this process (`CLARIFY_CHECKS`).
CheckSet enabledChecks();

/// The user's call stack at the OpenCL call in progress on this thread. Unknown when no check is on.
CallSite currentCallSite();

void submit(Finding finding);

/// Whether this process has submitted an error, of which a later fault may be a mere consequence.
bool hasErrors();

/// Counts a launch that ran on our device, for the closing line.
void countLaunch();

/// Counts a context made on our platform. A run without one has the verdict `unchecked`.
void countContext();

/// Submits the note for a failed call, which becomes an error if the process fails before `noteProgress`. One that is
/// `vital` does so even if the process then exits with status 0.
void submitLastFailure(Finding note, bool vital);

/// The program has gone on working since the last failure.
void noteProgress();

/// The priority of the destructor function that completes the report. One with a greater number runs before it.
inline constexpr int closingPriority = 101;

} // namespace clarify::report

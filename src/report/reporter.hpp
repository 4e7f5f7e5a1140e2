#pragma once

#include "report/finding.hpp"

#include <functional>

/// What the parts inside the user's process tell the report. Everything here is thread-safe.
namespace clarify::report {

struct Entry;

/// The checks that are on in this process (`CLARIFY_CHECKS`).
CheckSet enabledChecks();

/// The user's call stack at the OpenCL call in progress on this thread. Unknown when no check is on.
CallSite currentCallSite();

void submit(Finding finding);

/// Lists work that could not be judged, which keeps the verdict from being `clean`. Equal texts are listed once.
void submitNotChecked(std::string what);

/// Submits what another process found. The entry's stacks and time are kept, if it has them.
void submitEntry(Entry entry);

/// Shows `observer` each new entry of this process. It is called under the reporter's lock, so it must not submit.
void observeEntries(std::function<void(const Entry&)> observer);

/// Whether `--kernel` and `--launches` select the next launch. Call it once for each, in the order of enqueuing.
bool selectLaunch(const std::string& kernel);

/// Whether this process has submitted an error, of which a later fault may be a mere consequence.
bool hasErrors();

/// Counts a launch that ran on our device, for the closing line.
void countLaunch();

/// Counts launches that the filters left out of a capture.
void countSkippedLaunches(std::uint64_t count);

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

#pragma once

#include "capture/records.hpp"
#include "record/meeting.hpp"
#include "record/vendor.hpp"

#include <mutex>

/// This process's stream of records. All of the recorder's state, and so everything here, is under `lock()`.
namespace clarify::record::session {

using Lock = std::unique_lock<std::recursive_mutex>;

/// Recursive, since a driver may call the program back from within a release.
[[nodiscard]] Lock lock();

/// Connects at the first call. Once the stream has broken it stays closed, and the functions below do nothing.
bool isOpen();
bool isJudged();
/// Whether `--kernel` or `--launches` narrows the work, and so leaves transfers out.
bool isNarrowed();

capture::Id newId();
/// Each writes the record when it is first needed.
capture::Id idOf(report::CallSite site);
capture::Id idOf(cl_device_id device);

capture::Contents store(std::span<const std::byte> bytes);
void write(const capture::Record& record);
void flush();
capture::Answer awaitAnswer();

/// Tells the command what this process now waits for.
void enter(Activity::Phase phase, std::string_view what = {});
void countCommand();
/// For a signal handler, without the lock.
void noteCrashElsewhere();

} // namespace clarify::record::session

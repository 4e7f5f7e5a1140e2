#pragma once

#include "watch/guard/protection.hpp"

#include <csignal>
#include <string>
#include <vector>

/// Hears the program touch any byte of some ranges of memory, from any thread, by closing their pages.
///
/// An instruction that faults is run by itself with its page open, so a neighbour on the same page is only slowed, and
/// a page that keeps trapping gives way. System calls are intercepted meanwhile and find their pages open. The program
/// keeps its signal handlers. All of it is rationed: see `canAfford`.
///
/// The guard may be up only while the driver has no work, since it cannot tell the driver's threads from the program's.
/// Call these functions under the watch's lock.
namespace clarify::watch::guard {

inline constexpr greg_t trapFlag = 0x100;

struct Touch {
  Region bytes; ///< The first of an instruction's, or all of a system call's.
  bool wrote = false;
  bool bySystemCall = false;
  RangeId newestRange = RangeId::None; ///< Later ones were not there yet.
  std::array<std::byte, 32> former{};  ///< What an instruction that wrote found at `bytes` and after.
  std::size_t formerBytes = 0;
};

/// Called from a signal handler, with its context, just after the instruction or before the system call. If it returns
/// false, the ranges that were touched end.
using Listener = bool (*)(const Touch& touch, const void* context);

struct Request {
  Region bytes;
  bool hearsReads = false;
  RangeId id = RangeId::None; ///< Stays so for memory that cannot be guarded.
};

/// It delivers signals late, and takes the stacks of `withRoomToReport` for memory that threads share.
bool isUnderThreadSanitizer();
/// Empty, or why no page of this process can be guarded.
const std::string& obstacle();
/// The guard gets about a tenth of a second, and then 3% of the time. Most of that is kept for the lines of the program
/// that ask for the first time.
bool canAfford(bool isFirstTime);

/// While the guard is down. The ranges end by themselves when they have cost too much, or their memory is remapped.
/// False if nothing can be guarded just now.
bool add(std::span<Request> requests, Listener listener);
void remove(RangeId id);
enum class Fate : std::uint8_t {
  Alive,
  Interrupted, ///< By something that the program or the driver did, such as starting a process. It may be added again.
  Ended,
};
Fate fateOf(RangeId id);

void raise();
/// Needs no lock.
bool mayBeUp();
void lower();

/// The one signal that may interrupt a report. It is ignored by default and passed on silently by debuggers.
inline constexpr int watchpointSignal = SIGURG;

/// From a signal handler, whose stack may be tiny: calls `function` on a large one, with every page open.
void withRoomToReport(const void* data, void (*function)(const void*));
template <class Function> void withRoomToReport(const Function& function) {
  withRoomToReport(&function, [](const void* data) { (*static_cast<const Function*>(data))(); });
}

} // namespace clarify::watch::guard

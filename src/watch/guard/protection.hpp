#pragma once

#include "watch/region.hpp"

#include <sys/types.h>

#include <array>
#include <span>

/// Which pages are closed: those of the guarded ranges, while the guard is up, except what some thread needs.
///
/// Signal handlers use this at any point of the program. So it keeps its state in static memory, calls no library, and
/// has a lock of its own, which the callers of all these functions hold.
namespace clarify::watch::guard {

inline constexpr std::uint64_t pageBytes = 4096;

struct Pages {
  std::uint64_t start = 0;
  std::uint64_t end = 0;

  /// None for a null address.
  static Pages around(std::uint64_t address, std::uint64_t sizeBytes);
  static Pages all() { return {0, -pageBytes}; }

  bool empty() const { return start >= end; }
  bool contains(std::uint64_t address) const { return start <= address && address < end; }
  bool overlaps(const Pages& other) const { return start < other.end && other.start < end; }
};

/// The pages that an instruction or a system call in progress may touch.
struct Needs {
  std::array<Pages, 4> pages;

  static Needs all() { return {{Pages::all()}}; }
  void add(const Pages& more);
};

enum class RangeId : std::uint64_t { None };

struct Range {
  RangeId id = RangeId::None;
  Region bytes;
  Pages pages; ///< Those that have not given way.
  bool hearsReads = false;
  pid_t stackOwner = 0;
  int credit = 0;
  int strayTraps = 0; ///< Since it was raised, or last gave way.

  Pages allPages() const { return Pages::around(bytes.start(), bytes.span()); }
  bool hears(const Region& touched, bool writes) const { return (writes || hearsReads) && bytes.overlaps(touched); }
};

struct Thread {
  pid_t id = 0;
  volatile char selector = 0; ///< The kernel reads it at each system call: see PR_SET_SYSCALL_USER_DISPATCH.
  bool isCloning = false;
  Needs needs;
  Pages controlBlock; ///< The kernel writes there whenever it schedules the thread.
  Pages signalStack;
  std::uint64_t stackPointer = 0;
  std::uint64_t rangesEnded = 0; ///< At its last fault that was in no range.
  long sleepingIn = -1;          ///< The system call that the roll call found it in,
  std::uint64_t sleepingAt = 0;  ///< and the address after that.
};

/// Holds the lock. Signals must be blocked, and the stack must not be a guarded one.
class Exclusion {
public:
  Exclusion();
  ~Exclusion();
  Exclusion(const Exclusion&) = delete;
};

inline constexpr std::size_t maxRanges = 64;
inline constexpr std::size_t maxThreads = 1024;

/// Those with an id of 0 are vacant.
std::span<Range> ranges();
std::span<Thread> threads();

/// None if there is no room.
RangeId addRange(const Region& bytes, bool hearsReads, pid_t stackOwner);
RangeId newestRange();
void endRange(Range& range);
void endRangesIf(auto&& condition) {
  for (Range& range : ranges())
    if (range.id != RangeId::None && condition(range))
      endRange(range);
}
std::uint64_t rangesEnded();
bool hasRanges();

/// Null if it is not known, or for `addThread` if there is no room.
Thread* findThread(pid_t id);
Thread* addThread(pid_t id);
void setNeeds(Thread& thread, const Needs& needs);

bool isUp();
void setUp(bool wanted);
/// Opens every page until as many calls with -1 have followed.
void holdOpen(int change);
bool isClosedToReads(std::uint64_t address);

/// Work is counted in traps. A range ends when it has cost too many, and a page gives way to busy neighbours.
void charge(int traps);
void chargeForTrap(std::uint64_t address);
/// What may still be spent, after `earned` has been added. This one needs no lock.
int balance(std::int64_t earned);
inline constexpr int fullBalance = 16'000;

/// For the child of a fork, in which every page is open.
void forgetEverything();

} // namespace clarify::watch::guard

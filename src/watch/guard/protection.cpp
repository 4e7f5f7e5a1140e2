#include "watch/guard/protection.hpp"

#include "watch/guard/gate.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>

#include <algorithm>
#include <atomic>
#include <utility>

namespace clarify::watch::guard {
namespace {

/// Enough for a loop over the 4-byte neighbours that share a page with a range.
constexpr int trapsToGiveWay = 1200;
constexpr int rangeCredit = 3000;
/// Closing this much and opening it again takes as long as a trap.
constexpr std::uint64_t bytesPerTrap = 2 << 20;
constexpr int open = PROT_READ | PROT_WRITE;

std::atomic_flag locked;
std::array<Range, maxRanges> rangeSlots;
std::array<Thread, maxThreads> threadSlots;
std::size_t rangeSlotsUsed = 0;
std::size_t threadSlotsUsed = 0;
std::uint64_t added = 0;
std::uint64_t ended = 0;
bool up = false;
int holds = 0;
std::atomic<int> credit = fullBalance;

bool isClosing() { return up && holds == 0; }
void protect(const Pages& pages, int access) { systemCall(SYS_mprotect, pages.start, pages.end - pages.start, access); }

/// The access that the page at `piece.start` should have, or -1 if it is in no range. Shortens `piece` to the pages
/// for which the answer is the same.
int accessAt(Pages& piece) {
  auto holdsIt = [&](const Pages& pages) {
    if (pages.empty() || pages.end <= piece.start)
      return false;
    piece.end = std::min(piece.end, pages.start > piece.start ? pages.start : pages.end);
    return pages.start <= piece.start;
  };
  int access = -1;
  for (const Range& range : ranges())
    if (holdsIt(range.pages))
      access = range.hearsReads || access == PROT_NONE ? PROT_NONE : PROT_READ;
  if (access == -1)
    return access;
  for (const Thread& thread : threads())
    if (holdsIt(thread.controlBlock) || holdsIt(thread.signalStack) || std::ranges::any_of(thread.needs.pages, holdsIt))
      return open;
  return access;
}

void refresh(const Pages& pages) {
  for (Pages piece = pages; isClosing() && !piece.empty(); piece = {piece.end, pages.end})
    if (int access = accessAt(piece); access != -1)
      protect(piece, access);
}

/// Opens pages that a range has given up, unless another still wants them.
void release(const Pages& pages) {
  if (isClosing() && !pages.empty())
    protect(pages, open);
  refresh(pages);
}

void charge(Range& range, int traps) {
  credit -= traps;
  range.credit -= traps;
  if (range.credit <= 0)
    endRange(range);
}

void chargeForReopening() {
  for (Range& range : ranges())
    if (range.id != RangeId::None)
      charge(range, 1 + static_cast<int>(range.bytes.span() / bytesPerTrap));
}

void applyChange(bool wasClosing) {
  if (isClosing() == wasClosing)
    return;
  if (isClosing())
    return refresh(Pages::all());
  for (const Range& range : ranges())
    if (!range.pages.empty())
      protect(range.pages, open);
  chargeForReopening();
}

/// A page at either end goes alone. Any other has neighbours in the gaps of a rectangle, and so will the rest.
void giveWay(Range& range, std::uint64_t address) {
  Pages lost = Pages::around(address, 1);
  range.strayTraps = 0;
  if (lost.start == range.pages.start)
    range.pages.start = lost.end;
  else if (lost.end == range.pages.end)
    range.pages.end = lost.start;
  else
    lost = std::exchange(range.pages, {});
  release(lost);
}

} // namespace

Pages Pages::around(std::uint64_t address, std::uint64_t sizeBytes) {
  constexpr std::uint64_t limit = std::uint64_t{1} << 57;
  if (address == 0 || address >= limit || sizeBytes == 0)
    return {};
  return {address & -pageBytes, (address + std::min(sizeBytes, limit) + pageBytes - 1) & -pageBytes};
}

void Needs::add(const Pages& more) {
  auto* vacant = std::ranges::find_if(pages, &Pages::empty);
  if (vacant != pages.end())
    *vacant = more;
  else if (!more.empty())
    *this = all();
}

Exclusion::Exclusion() {
  while (locked.test_and_set(std::memory_order_acquire))
    systemCall(SYS_sched_yield);
}

Exclusion::~Exclusion() { locked.clear(std::memory_order_release); }

std::span<Range> ranges() { return {rangeSlots.data(), rangeSlotsUsed}; }
std::span<Thread> threads() { return {threadSlots.data(), threadSlotsUsed}; }

RangeId addRange(const Region& bytes, bool hearsReads, pid_t stackOwner) {
  auto* vacant = std::ranges::find(rangeSlots, RangeId::None, &Range::id);
  if (vacant == rangeSlots.end())
    return RangeId::None;
  rangeSlotsUsed = std::max<std::size_t>(rangeSlotsUsed, vacant - rangeSlots.begin() + 1);
  *vacant = {RangeId{++added}, bytes, {}, hearsReads, stackOwner, rangeCredit};
  return vacant->id;
}

RangeId newestRange() { return RangeId{added}; }

void endRange(Range& range) {
  ++ended;
  release(std::exchange(range, {}).pages);
}

std::uint64_t rangesEnded() { return ended; }
bool hasRanges() { return added != ended; }

Thread* findThread(pid_t id) {
  auto found = std::ranges::find(threads(), id, &Thread::id);
  return found != threads().end() ? &*found : nullptr;
}

Thread* addThread(pid_t id) {
  if (Thread* known = findThread(id))
    return known;
  Thread* vacant = findThread(0);
  if (vacant == nullptr && threadSlotsUsed < maxThreads)
    vacant = &threadSlots[threadSlotsUsed++];
  if (vacant != nullptr)
    vacant->id = id;
  return vacant;
}

void setNeeds(Thread& thread, const Needs& needs) {
  Needs former = std::exchange(thread.needs, needs);
  for (const Needs& changed : {former, needs})
    for (const Pages& pages : changed.pages)
      refresh(pages);
  if (isClosing() && needs.pages[0].end == Pages::all().end)
    chargeForReopening();
}

bool isUp() { return up; }

void setUp(bool wanted) {
  bool wasClosing = isClosing();
  for (Range& range : ranges()) {
    if (wanted && !up) {
      range.pages = range.allPages();
      range.strayTraps = 0;
    }
  }
  up = wanted;
  applyChange(wasClosing);
}

void holdOpen(int change) {
  bool wasClosing = isClosing();
  holds += change;
  applyChange(wasClosing);
}

bool isClosedToReads(std::uint64_t address) {
  Pages page = Pages::around(address, 1);
  return isClosing() && !page.empty() && accessAt(page) == PROT_NONE;
}

void charge(int traps) {
  credit -= traps;
  for (Range& range : ranges())
    if (up && range.id != RangeId::None) {
      range.credit -= traps;
      if (range.credit <= 0)
        endRange(range);
    }
}

void chargeForTrap(std::uint64_t address) {
  --credit;
  for (Range& range : ranges()) {
    if (!range.pages.contains(address))
      continue;
    if (--range.credit <= 0)
      endRange(range);
    else if (++range.strayTraps == trapsToGiveWay)
      giveWay(range, address);
  }
}

int balance(std::int64_t earned) {
  return earned == 0 ? credit.load() : credit += std::min<std::int64_t>(earned, fullBalance - credit);
}

void forgetEverything() {
  locked.clear();
  setUp(false);
  holds = 0;
  endRangesIf([](const Range&) { return true; });
  for (Thread& thread : threads())
    thread = {};
}

} // namespace clarify::watch::guard

#include "watch/host/heap.hpp"

#include "report/call_stack.hpp"
#include "watch/host/address_space.hpp"
#include "watch/host/heap_map.hpp"
#include "watch/host/tripwire.hpp"
#include "watch/lock.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

namespace clarify::watch::heap {
namespace {

constexpr std::uint64_t granuleBytes = HeapMap::granuleBytes;
constexpr std::uint64_t nearBytes = 64 << 10;
constexpr std::uint64_t farBytes = std::uint64_t{16} << 30;
/// A larger block may have been a mapping of its own, whose addresses anything can have next.
constexpr std::uint64_t smallBlockBytes = 128 << 10;

HeapMap* const preloadedMap = static_cast<HeapMap*>(dlsym(RTLD_DEFAULT, "clarifyHeapMap"));
FreeListener listener = nullptr;

HeapMap* map();

bool onFree(std::uintptr_t start, std::size_t sizeBytes, std::uintptr_t caller) {
  if (Lock::heldByThisThread())
    return false;
  int error = errno;
  Lock lock;
  Region block(start, sizeBytes);
  Tripwire::disarmWithin(block);
  bool isKept = listener({block, caller, map()->isOwn(caller)});
  errno = error;
  return isKept;
}

HeapMap* map() {
  static HeapMap* const found = []() -> HeapMap* {
    HeapMap* map = preloadedMap;
    dl_find_object self{};
    if (map == nullptr || !map->kept || _dl_find_object(reinterpret_cast<void*>(onFree), &self) != 0)
      return nullptr;
    map->onFree = onFree;
    map->ownCodeStart = addressOf(self.dlfo_map_start);
    map->ownCodeBytes = addressOf(self.dlfo_map_end) - map->ownCodeStart;
    return map;
  }();
  return found;
}

constexpr std::size_t groupMarks = 64;

bool isBlank(const std::uint8_t* group) {
  constexpr std::array<std::uint8_t, groupMarks> blank{};
  return std::memcmp(group, blank.data(), groupMarks) == 0;
}

/// The first marked granule from that of `from`, upwards or downwards, within `reachBytes`; or 0.
template <bool Upwards> std::uint64_t nextMarked(std::uint64_t from, std::uint64_t reachBytes) {
  constexpr std::uint64_t groupBytes = groupMarks * granuleBytes;
  std::uint64_t granule = from & -granuleBytes;
  for (std::uint64_t gone = 0; gone < reachBytes;) {
    const std::uint8_t* mark = map()->markOf(granule);
    if (mark != nullptr && *mark != 0)
      return granule;
    std::uint64_t unit = mark == nullptr                                       ? HeapMap::leafBytes
                         : isBlank(mark - granule % groupBytes / granuleBytes) ? groupBytes
                                                                               : granuleBytes;
    std::uint64_t step = Upwards ? unit - granule % unit : granule % unit + granuleBytes;
    granule += Upwards ? step : -step;
    gone += step;
  }
  return 0;
}

/// The end of the live block around `address`, if it is within `reachBytes`; or 0.
std::uint64_t blockEnd(std::uint64_t address, std::uint64_t reachBytes) {
  std::uint64_t granule = nextMarked<true>(address, reachBytes + granuleBytes);
  if (granule != 0 && granule <= address && (*map()->markOf(granule) & HeapMap::lastBytes) == 0)
    granule = nextMarked<true>(granule + granuleBytes, reachBytes);
  std::uint8_t mark = granule != 0 ? *map()->markOf(granule) : 0;
  bool isAnothers = (mark & HeapMap::starts) != 0 && granule > address;
  return isAnothers || (mark & HeapMap::lastBytes) == 0 ? 0 : granule + (mark & HeapMap::lastBytes);
}

std::uint64_t blockStart(std::uint64_t address, std::uint64_t reachBytes) {
  std::uint64_t granule = nextMarked<false>(address, reachBytes);
  if (granule != 0 && granule + granuleBytes > address && (*map()->markOf(granule) & HeapMap::starts) == 0)
    granule = nextMarked<false>(granule - granuleBytes, reachBytes);
  std::uint8_t mark = granule != 0 ? *map()->markOf(granule) : 0;
  bool endsBefore = (mark & HeapMap::lastBytes) != 0 && granule + granuleBytes <= address;
  return endsBefore || (mark & HeapMap::starts) == 0 ? 0 : granule;
}

bool isInProgramsBlock(std::uint64_t address) {
  if (blockEnd(address, farBytes) <= address)
    return false;
  std::uint64_t start = blockStart(address, farBytes);
  return start == 0 || (*map()->markOf(start) & HeapMap::own) == 0;
}

} // namespace

report::CallSite FreedMemory::site() const { return report::captureInterruptedSite(caller - 1); }

bool isTracked() { return map() != nullptr; }

const void* allocator() {
  // The preloaded library is never called if the executable has an allocator in it.
  bool passesOn = preloadedMap != nullptr && preloadedMap->nextMalloc != nullptr;
  return passesOn ? preloadedMap->nextMalloc : reinterpret_cast<const void*>(&std::malloc);
}

bool surelyHolds(const Region& bytes) { return isTracked() && map()->holdsAtLeast(bytes.start(), bytes.span()); }

std::optional<Block> overrunBlock(const Region& bytes) {
  std::uint64_t end = isTracked() ? blockEnd(bytes.start(), bytes.span()) : 0;
  std::uint64_t start = end != 0 && end < bytes.end() ? blockStart(bytes.start(), farBytes) : 0;
  if (start == 0)
    return std::nullopt;
  const HeapMap::History& history = map()->historyOf(start);
  bool isKnown = history.start == start && history.freedStart != start;
  return Block{{start, end - start}, report::siteOfCall(isKnown ? history.allocatedBy : 0)};
}

std::optional<Block> blockEndingAt(std::uint64_t address) {
  bool isEnd = isTracked() && blockEnd(address - 1, 1) == address;
  return isEnd ? overrunBlock({address - 1, 2}) : std::nullopt;
}

bool isVacant(std::uint64_t address) {
  return !exists({address, 1}) || (isTracked() && address < addressOf(sbrk(0)) && !isInProgramsBlock(address));
}

std::optional<Block> freedBlockAt(std::uint64_t address, bool maySearch) {
  if (!isTracked())
    return std::nullopt;
  const HeapMap::History history =
      maySearch && map()->markOf(address) != nullptr ? map()->lastFreedAround(address) : map()->historyOf(address);
  if (!history.wasFreedAround(address) ||
      (history.sizeBytes >= smallBlockBytes && address >= addressOf(sbrk(0)) && exists({address, 1})))
    return std::nullopt;
  if (isInProgramsBlock(address))
    return std::nullopt;
  return Block{
      {history.start, history.sizeBytes}, report::siteOfCall(history.allocatedBy), report::siteOfCall(history.freedBy)};
}

void setFreeListener(FreeListener newListener) { listener = newListener; }

void watchBlock(std::uint64_t address) {
  if (std::uint64_t start = isTracked() ? blockStart(address, nearBytes) : 0)
    std::atomic_ref(*map()->markOf(start)).fetch_or(HeapMap::watched, std::memory_order_relaxed);
}

void freeKeptBlock(std::uint64_t start) { std::free(reinterpret_cast<void*>(start)); }

} // namespace clarify::watch::heap

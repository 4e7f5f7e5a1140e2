#include "runtime/launch/dispatch.hpp"

#include "compiler/shadow_byte.hpp"
#include "runtime/concurrency/monitor.hpp"
#include "runtime/launch/own_tallies.hpp"
#include "runtime/launch/worker.hpp"
#include "runtime/per_thread.hpp"
#include "runtime/worker_pool.hpp"
#include "support/rounding.hpp"
#include "support/volume.hpp"

#include <chrono>
#include <cstring>

namespace clarify::runtime {
namespace {

using compiler::LaunchFrame;
using compiler::Tiling;

/// Less work than this is done before another thread could join in.
constexpr float leastSharedNanoseconds = 8000;
/// Claiming work costs a contended cache line.
constexpr float leastClaimedNanoseconds = 2000;
/// What a work-item is taken to need in a variant's first launch.
constexpr float unknownItemNanoseconds = 2;

/// Where a lane is within its tile.
Size3 placeInTile(const Tiling& tiling, std::uint64_t gang, unsigned lane) {
  Size3 place = unflatten(gang, tiling.gangGrid());
  for (unsigned d = 0; d < 3; ++d)
    place[d] *= tiling.gang.extent()[d];
  place[tiling.gang.laneDimension] += lane % tiling.gang.lanes;
  place[tiling.gang.rowDimension] += lane / tiling.gang.lanes * tiling.gang.rowStep();
  return place;
}

/// Fills `storage` with the LaunchFrame and the arguments after it. Gives the local memory that a group needs.
std::uint64_t buildFrame(const Dispatch& dispatch, std::vector<LaunchFrame>& storage) {
  const NdRange& range = dispatch.launch.range;
  const std::vector<std::uint64_t>& offsets = dispatch.variant.argumentOffsets;
  storage.resize(ceilDivide(offsets.back(), sizeof(LaunchFrame)));
  LaunchFrame& frame = storage.front();
  frame = {
      range.global, range.offset, {}, dispatch.part.firstGroup, dispatch.tileCounts(), dispatch.programData.data()};
  for (unsigned d = 0; d < range.dimensions; ++d)
    frame.groupCount[d] = ceilDivide(range.global[d], range.local[d]);

  std::uint64_t localBytes = dispatch.variant.code.localBytes;
  for (std::size_t i = 0; i < dispatch.launch.arguments.size(); ++i) {
    const Argument& argument = dispatch.launch.arguments[i];
    std::byte* place = reinterpret_cast<std::byte*>(storage.data()) + offsets[i];
    compiler::PointerSlot slot{};
    if (const auto* value = std::get_if<ValueArgument>(&argument)) {
      std::memcpy(place, value->bytes.data(), value->bytes.size());
      continue;
    }
    if (const auto* memory = std::get_if<MemoryArgument>(&argument)) {
      slot = {reinterpret_cast<std::uint64_t>(memory->base), memory->sizeBytes, memory->offsetBytes};
      dispatch.values.fillSlot(i, slot);
    } else if (const auto* local = std::get_if<LocalArgument>(&argument)) {
      slot = {roundUp(localBytes, limits::baseAlignmentBytes), local->sizeBytes};
      if (dispatch.variant.facts.checks.has(Check::Uninitialized))
        slot.shadow = roundUp(slot.sizeBytes, compiler::shadow::blockBytes);
      localBytes = slot.address + std::max(slot.sizeBytes, 2 * slot.shadow);
    } else if (const auto* image = std::get_if<ImageView>(&argument)) {
      slot.address = reinterpret_cast<std::uint64_t>(image);
    }
    std::memcpy(place, &slot, sizeof slot);
  }
  return localBytes;
}

/// Hands out tiles in ascending runs that shrink towards the end, so that all threads finish together.
class TileQueue {
public:
  TileQueue(std::uint64_t count, std::uint64_t shortestRun, unsigned threads)
      : count_(count), shortestRun_(shortestRun), shares_(threads > 1 ? 4 * threads : 1) {}

  bool claim(std::uint64_t& first, std::uint64_t& end) {
    first = next_.load(std::memory_order_relaxed);
    do
      end = std::min(count_, first + std::max(shortestRun_, (count_ - first) / shares_));
    while (first < count_ && !next_.compare_exchange_weak(first, end, std::memory_order_relaxed));
    return first < count_;
  }

private:
  std::uint64_t count_;
  std::uint64_t shortestRun_;
  unsigned shares_;
  alignas(64) std::atomic<std::uint64_t> next_ = 0;
};

} // namespace

Size3 Dispatch::tileCounts() const {
  const Tiling& tiling = variant.code.tiling;
  if (tiling.kind != Tiling::Kind::Gangs)
    return part.groupCount;
  Size3 counts = tiling.gang.extent();
  for (unsigned d = 0; d < 3; ++d)
    counts[d] = ceilDivide(launch.range.global[d], counts[d]);
  return counts;
}

WorkItem Dispatch::workItem(std::uint64_t tile, std::uint64_t gang, unsigned lane) const {
  const Tiling& tiling = variant.code.tiling;
  WorkItem item{unflatten(tile, tileCounts()), placeInTile(tiling, gang, lane)};
  if (tiling.kind == Tiling::Kind::SubGroups)
    item.local = unflatten(item.local[0], part.localSize);
  for (unsigned d = 0; d < 3; ++d) {
    if (tiling.kind == Tiling::Kind::Gangs) {
      const std::uint64_t id = item.group[d] * tiling.gang.extent()[d] + item.local[d];
      item.group[d] = id / launch.range.local[d];
      item.local[d] = id % launch.range.local[d];
    } else {
      item.group[d] += part.firstGroup[d];
    }
  }
  return item;
}

std::uint64_t Dispatch::existingLanes(std::uint64_t gang) const {
  const Tiling& tiling = variant.code.tiling;
  std::uint64_t lanes = 0;
  for (unsigned lane = 0; lane < tiling.gang.width(); ++lane)
    if (std::ranges::equal(placeInTile(tiling, gang, lane), tiling.items, std::less()))
      lanes |= std::uint64_t{1} << lane;
  return lanes;
}

Faults Dispatch::run() const {
  auto& storage = perThread<std::vector<LaunchFrame>>();
  const std::uint64_t localBytes = buildFrame(*this, storage);
  const std::span<const LaunchFrame> frame = storage;
  const Size3& counts = frame.front().tileCount;
  const std::uint64_t tiles = volume(counts);

  const float perTile = variant.nanosecondsPerTile.load(std::memory_order_relaxed);
  const bool shared = tiles > 1 && !variant.code.concurrency.waits && !variant.facts.inspection.debugs() &&
                      (perTile < 0 || perTile * static_cast<float>(tiles) > leastSharedNanoseconds);
  const unsigned threads = shared ? workerCount() : 1;
  // The last launch's speed is only a hint, so it never makes runs longer than a small part of the whole.
  const auto cheapRun = static_cast<std::uint64_t>(perTile > 0 ? leastClaimedNanoseconds / perTile : 0);
  TileQueue queue(tiles, std::min(cheapRun, tiles / (8 * threads)) + 1, threads);
  const float expectedNanoseconds = perTile < 0
                                        ? unknownItemNanoseconds * static_cast<float>(volume(launch.range.global))
                                        : perTile * static_cast<float>(tiles);

  Faults faults;
  std::mutex mutex;
  bool outOfMemory = false;
  const auto job = [&]() noexcept {
    try {
      const OwnTallies tallies(*this, frame, expectedNanoseconds / static_cast<float>(threads));
      Worker& worker = Worker::prepare(*this, std::as_bytes(tallies.frame()), localBytes);
      const auto runTiles = [&] {
        for (std::uint64_t first = 0, end = 0; queue.claim(first, end);)
          worker.run(first, end);
      };
      monitor ? monitor->watch(worker.concurrency, std::cref(runTiles)) : runTiles();
      tallies.addToBuffers();
      worker.flushOutput();
      if (worker.sawFaults()) {
        const std::scoped_lock lock(mutex);
        worker.handOver(faults);
      }
    } catch (const std::bad_alloc&) {
      const std::scoped_lock lock(mutex);
      outOfMemory = true;
    }
  };

  if (tiles == 1 && !variant.code.isDraft) {
    job();
  } else {
    const auto start = std::chrono::steady_clock::now();
    shared ? runOnWorkers(std::cref(job)) : job();
    const std::chrono::duration<float, std::nano> taken = std::chrono::steady_clock::now() - start;
    variant.nanosecondsPerTile.store(taken.count() * static_cast<float>(threads) / static_cast<float>(tiles),
                                     std::memory_order_relaxed);
    if (variant.code.isDraft)
      variant.runSeconds += std::chrono::duration<float>(taken).count();
  }
  if (outOfMemory)
    throw std::bad_alloc();
  return faults;
}

} // namespace clarify::runtime

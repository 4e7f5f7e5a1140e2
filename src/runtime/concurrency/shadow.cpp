#include "runtime/concurrency/shadow.hpp"

#include "runtime/worker_pool.hpp"
#include "support/rounding.hpp"

#include <sys/mman.h>

namespace clarify::runtime {
namespace {

constexpr std::uint64_t cellBytes = sizeof(std::uint64_t);
/// Pools are a cache line apart at least, and a masked vector access near the end of one stays inside the mapping.
constexpr std::uint64_t slackCells = 64;
constexpr std::uint64_t leastCells = 1 << 15;
constexpr std::uint64_t leastHugeBytes = 4 << 20;
constexpr std::uint64_t hugePageBytes = 2 << 20;
constexpr std::uint64_t mostKeptBytes = 1 << 30;

} // namespace

class Shadow::Arena {
public:
  explicit Arena(std::uint64_t cellCount) : cellCount_(std::bit_ceil(std::max(cellCount, leastCells))) {
    void* block =
        mmap(nullptr, mappedBytes(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (block == MAP_FAILED)
      throw std::bad_alloc();
    cells_ = static_cast<std::uint64_t*>(block);
    madvise(block, mappedBytes(), MADV_NOHUGEPAGE);
    if (cellCount * cellBytes >= leastHugeBytes)
      madvise(block, cellCount_ * cellBytes, MADV_HUGEPAGE);
  }
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() { munmap(cells_, mappedBytes()); }

  /// The one that the last launch used, if it is idle and large enough.
  static std::unique_ptr<Arena> take(std::uint64_t cellCount) {
    std::unique_ptr<Arena> arena(idle.exchange(nullptr));
    if (arena && arena->cellCount_ >= cellCount)
      return arena;
    arena.reset();
    return std::make_unique<Arena>(cellCount);
  }
  static void keep(std::unique_ptr<Arena> arena) {
    if (arena->cellCount_ * cellBytes <= mostKeptBytes)
      arena.reset(idle.exchange(arena.release()));
  }

  void admit(Stamps& stamps) {
    if (stamps.claimUnits(lastStamp_))
      return;
    madvise(cells_, mappedBytes(), MADV_DONTNEED);
    lastStamp_ = 0;
    stamps.claimUnits(lastStamp_);
  }

  std::uint64_t* cells() const { return cells_; }
  std::uint64_t cellCount() const { return cellCount_; }

private:
  std::uint64_t mappedBytes() const { return cellCount_ * cellBytes * (1 + spareRecords); }

  static inline std::atomic<Arena*> idle = nullptr;

  std::uint64_t cellCount_;
  std::uint64_t* cells_ = nullptr;
  std::uint64_t lastStamp_ = 0;
};

Span Shadow::bytesOf(const Launch& launch, const compiler::MemoryObject& object) const {
  if (object.kind == compiler::MemoryObject::Kind::Null && !blocks_.empty())
    return {0, locate(blocks_.back().addresses.end - 1) + 1};
  if (object.kind != compiler::MemoryObject::Kind::Parameter)
    return {0, object.sizeBytes};
  const Argument& argument = launch.arguments[object.parameter];
  const auto* local = std::get_if<LocalArgument>(&argument);
  return local ? Span{0, local->sizeBytes} : memoryOf(argument);
}

void Shadow::findBlocks(const Launch& launch) {
  std::vector<Span> spans;
  spans.reserve(launch.arguments.size() + launch.indirect.size());
  for (const Argument& argument : launch.arguments)
    spans.push_back(memoryOf(argument));
  for (const MemoryArgument& block : launch.indirect)
    spans.push_back(memoryOf(block));
  std::erase_if(spans, [](const Span& span) { return span.begin == span.end; });
  std::ranges::sort(spans, {}, &Span::begin);
  for (Span span : spans) {
    // Offsets keep the alignment of addresses, so that each access covers whole granules.
    span = {span.begin & -limits::baseAlignmentBytes, roundUp(span.end, limits::baseAlignmentBytes)};
    if (!blocks_.empty() && span.begin <= blocks_.back().addresses.end)
      blocks_.back().addresses.end = std::max(blocks_.back().addresses.end, span.end);
    else
      blocks_.push_back({span, blocks_.empty() ? 0 : locate(blocks_.back().addresses.end - 1) + 1});
  }
}

std::uint64_t Shadow::locate(std::uint64_t address) const {
  const auto block =
      std::ranges::upper_bound(blocks_, address, {}, [](const Block& each) { return each.addresses.end; });
  const bool isInside = block != blocks_.end() && address >= block->addresses.begin;
  return isInside ? block->offsetBytes + (address - block->addresses.begin) : ~std::uint64_t{0};
}

Shadow::Shadow(const Launch& launch, const compiler::KernelCode& code, Stamps& stamps) : globalCells_(slackCells) {
  const std::vector<compiler::SharedObject>& objects = code.concurrency.objects;
  if (std::ranges::count(objects, 0, &compiler::SharedObject::object) > 0)
    findBlocks(launch);
  std::vector<std::uint64_t> poolStarts(objects.size());
  for (const compiler::SharedObject& object : objects) {
    const Span own = bytesOf(launch, code.objects[object.object]);
    Span pool = own;
    for (const compiler::SharedObject& other : objects)
      if (other.pool == object.pool) {
        const Span more = bytesOf(launch, code.objects[other.object]);
        pool = {std::min(pool.begin, more.begin), std::max(pool.end, more.end)};
      }
    const bool isLocal = code.objects[object.object].space == compiler::AddressSpace::Local;
    if (&*std::ranges::find(objects, object.pool, &compiler::SharedObject::pool) == &object) {
      std::uint64_t& used = isLocal ? localCells_ : globalCells_;
      poolStarts[object.pool] = used;
      used += ((pool.end - pool.begin) / object.granuleBytes / slackCells + 2) * slackCells;
    }
    places_.push_back(
        {poolStarts[object.pool] + (own.begin - pool.begin) / object.granuleBytes, object.granuleBytes, isLocal});
  }
  arena_ = Arena::take(globalCells_ + localCells_ * workerCount());
  arena_->admit(stamps);
  firstUnit_ = stamps.layout().firstUnit;
  spareDistance_ = arena_->cellCount();
}

Shadow::~Shadow() { Arena::keep(std::move(arena_)); }

std::vector<std::uint64_t*> Shadow::cells(unsigned worker) const {
  std::vector<std::uint64_t*> cells;
  cells.reserve(places_.size());
  for (const Place& place : places_)
    cells.push_back(arena_->cells() + place.firstCell + (place.isLocal ? globalCells_ + worker * localCells_ : 0));
  return cells;
}

void Shadow::takeUnreached(std::uint32_t object, std::uint64_t sizeBytes,
                           const std::function<void(std::uint64_t, std::uint64_t)>& visit) {
  const Place& place = places_[object];
  std::uint64_t* const first = arena_->cells() + place.firstCell;
  std::uint64_t* const last = first + ceilDivide(sizeBytes, std::uint64_t{place.granuleBytes});
  const auto offsetOf = [&](const std::uint64_t* cell) {
    return std::min<std::uint64_t>((cell - first) * place.granuleBytes, sizeBytes);
  };
  const auto isReached = [&](std::uint64_t record) { return record >= firstUnit_; };
  std::uint64_t* kept = first + (-reinterpret_cast<std::uintptr_t>(first) % hugePageBytes) / cellBytes;
  for (std::uint64_t* start = std::find_if_not(first, last, isReached); start != last;) {
    std::uint64_t* end = std::find_if(start, last, isReached);
    if (const std::uint64_t doneBytes = end > kept ? (end - kept) * cellBytes / hugePageBytes * hugePageBytes : 0) {
      madvise(kept, doneBytes, MADV_DONTNEED);
      kept += doneBytes / cellBytes;
    }
    visit(offsetOf(start), offsetOf(end));
    start = std::find_if_not(end, last, isReached);
  }
}

} // namespace clarify::runtime

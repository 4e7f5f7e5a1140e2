#include "runtime/launch/worker.hpp"

#include "runtime/inspect/launch_inspector.hpp"
#include "runtime/per_thread.hpp"
#include "runtime/printf_format.hpp"
#include "support/rounding.hpp"

#include <cstdio>
#include <cstdlib>
#include <utility>

namespace clarify::runtime {
namespace {

using compiler::GangState;

constexpr std::uint64_t pageBytes = 4096;
constexpr std::size_t mostBufferedOutputBytes = 1 << 16;

bool contains(const void* object, std::uint64_t objectBytes, std::uint64_t address, std::uint64_t sizeBytes) {
  const std::uint64_t offset = address - reinterpret_cast<std::uint64_t>(object);
  return offset < objectBytes && sizeBytes <= objectBytes - offset;
}

} // namespace

/// A thread's one block: local memory, private memory and the Worker, in the order that generated code relies on.
/// There is slack around the first two, so that the small overruns of an unchecked kernel stay harmless.
class Worker::Memory {
public:
  Memory() = default;
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory() { release(); }

  Worker& reserve(std::uint64_t bytes) {
    if (worker_ && bytes <= usableBytes_)
      return *worker_;
    release();
    usableBytes_ = std::max<std::uint64_t>(roundUp(bytes, pageBytes), 1 << 20);
    // On the heap, where an application's leak checker finds the Worker's pointers. So large a block is mapped lazily.
    block_ = std::calloc(1, pageBytes + usableBytes_ + 2 * slackBytes + sizeof(Worker));
    if (!block_)
      throw std::bad_alloc();
    auto* usable =
        reinterpret_cast<std::byte*>(roundUp(reinterpret_cast<std::uint64_t>(block_), pageBytes) + slackBytes);
    worker_ = new (usable + usableBytes_ + slackBytes) Worker;
    worker_->localMemory = usable;
    return *worker_;
  }

private:
  static constexpr std::uint64_t slackBytes = 16 * pageBytes;

  void release() {
    if (!worker_)
      return;
    std::exchange(worker_, nullptr)->~Worker();
    std::free(block_);
  }

  void* block_ = nullptr;
  Worker* worker_ = nullptr;
  std::uint64_t usableBytes_ = 0;
};

Worker::Worker() : WorkerFrame{} {
  afterRegion = [](WorkerFrame* frame, const GangState* gangs, std::uint64_t tile) noexcept {
    auto* self = static_cast<Worker*>(frame);
    return self->compareGangs({gangs, self->gangCount_}, tile);
  };
  isInsideAnObject = [](WorkerFrame* frame, std::uint64_t address, std::uint64_t sizeBytes) noexcept {
    return static_cast<Worker*>(frame)->findObject(address, sizeBytes);
  };
  print = [](WorkerFrame* frame, const char* format, const void* arguments, const char* layout) noexcept {
    auto* self = static_cast<Worker*>(frame);
    try {
      const int result = formatPrintf(self->output_, format, arguments, layout);
      if (self->output_.size() > mostBufferedOutputBytes)
        self->flushOutput();
      return result;
    } catch (const std::bad_alloc&) {
      return -1;
    }
  };
}

Worker& Worker::prepare(const Dispatch& dispatch, std::span<const std::byte> frame, std::uint64_t localBytes) {
  // Not a whole page, or local and private arrays would compete for the same cache sets.
  constexpr std::uint64_t gapBytes = 3 * limits::baseAlignmentBytes;
  auto& memory = perThread<Memory>();
  const compiler::KernelCode& code = dispatch.variant.code;
  const std::uint64_t privateOffset = roundUp(localBytes, limits::baseAlignmentBytes) + gapBytes;
  Worker& worker = memory.reserve(privateOffset + code.privateBytes);
  worker.privateMemory = worker.localMemory + privateOffset;
  worker.dispatch_ = &dispatch;
  worker.inspection = dispatch.inspector ? dispatch.inspector->addWorker(dispatch) : nullptr;
  worker.frame_ = frame;
  worker.gangCount_ = code.tiling.gangCount();
  worker.counts_.assign(2 * code.sites.size(), 0);
  worker.records_.resize(std::max(worker.records_.size(), 2 * (code.sites.size() + 1)));
  worker.failureCounts = worker.counts_.data();
  worker.failures = worker.records_.data();
  worker.barriers_.clear();
  return worker;
}

// UBSan would look for a signature in front of the generated code.
[[clang::no_sanitize("function")]] void Worker::run(std::uint64_t firstTile, std::uint64_t endTile) {
  dispatch_->variant.loaded->entry()(reinterpret_cast<const compiler::LaunchFrame*>(frame_.data()), this, firstTile,
                                     endTile);
  flushOutput();
}

void Worker::flushOutput() {
  if (output_.empty())
    return;
  if (!dispatch_->launch.silent) {
    std::fwrite(output_.data(), 1, output_.size(), stdout);
    std::fflush(stdout);
  }
  output_.clear();
}

bool Worker::compareGangs(std::span<const GangState> gangs, std::uint64_t tile) {
  bool running = false;
  bool inStep = true;
  for (const GangState& gang : gangs) {
    running |= gang.region != GangState::finished;
    inStep &= gang.region == gangs[0].region && gang.agreement == gangs[0].agreement && gang.missingLanes == 0;
  }
  const std::size_t sites = counts_.size() / 2;
  const bool muted = failureCounts != counts_.data();
  if (!running) {
    failureCounts = counts_.data();
    failures = records_.data();
  } else if (!inStep && !muted && dispatch_->variant.facts.checks.has(Check::BarrierDivergence)) {
    recordDivergence(gangs, tile);
    failureCounts += sites;
    failures += sites + 1;
  }
  return running;
}

void Worker::recordDivergence(std::span<const GangState> gangs, std::uint64_t tile) {
  using Others = DivergentBarrier::Others;
  const GangState& waiting =
      *std::ranges::find_if(gangs, [](const GangState& gang) { return gang.region != GangState::finished; });
  DivergentBarrier& total = barriers_[waiting.site];
  // Tiles come in ascending order, so the first one described is the one to keep.
  if (total.count++ > 0)
    return;

  bool found = false;
  for (std::size_t index = 0; index < gangs.size(); ++index) {
    const GangState& gang = gangs[index];
    const bool here = gang.region == waiting.region && gang.agreement == waiting.agreement;
    const std::uint64_t existing = dispatch_->existingLanes(index);
    const std::uint64_t absent = here ? gang.missingLanes : existing;
    total.arrived += std::popcount(existing & ~absent);
    if (absent == 0 || std::exchange(found, true))
      continue;
    total.first = dispatch_->workItem(tile, index, std::countr_zero(absent));
    total.otherSite = gang.site;
    total.others = here                                 ? Others::Elsewhere
                   : gang.region == GangState::finished ? Others::Finished
                   : gang.site == waiting.site          ? Others::Disagree
                                                        : Others::AtAnotherBarrier;
  }
}

bool Worker::findObject(std::uint64_t address, std::uint64_t sizeBytes) const {
  const auto holds = [&](const MemoryArgument& memory) {
    return contains(memory.base, memory.sizeBytes, address, sizeBytes);
  };
  for (const Argument& argument : dispatch_->launch.arguments)
    if (const auto* memory = std::get_if<MemoryArgument>(&argument); memory && holds(*memory))
      return true;
  const std::uint64_t ownBytes = privateMemory - localMemory + dispatch_->variant.code.privateBytes;
  return contains(localMemory, ownBytes, address, sizeBytes) ||
         std::ranges::any_of(dispatch_->launch.indirect, holds) ||
         contains(frame_.data(), frame_.size(), address, sizeBytes) ||
         contains(dispatch_->programData.data(), dispatch_->programData.size(), address, sizeBytes) ||
         dispatch_->variant.loaded->holds(address, sizeBytes);
}

bool Worker::sawFaults() const {
  return !barriers_.empty() || std::ranges::any_of(counts_, [](std::uint64_t count) { return count != 0; });
}

void Worker::handOver(Faults& faults) const {
  for (std::uint32_t site = 0; site < counts_.size() / 2; ++site) {
    if (counts_[site] == 0)
      continue;
    const compiler::FailureRecord& record = records_[site + 1];
    const WorkItem first = dispatch_->workItem(record.tile, record.gang, std::countr_zero(record.lanes));
    mergeFault(faults.tests[site], SiteFailures{counts_[site], first, record.value, record.detail});
  }
  for (const auto& [site, barrier] : barriers_)
    mergeFault(faults.barriers[site], barrier);
}

} // namespace clarify::runtime

#include "watch/checks/unwritten_read.hpp"

#include "report/reporter.hpp"
#include "support/rounding.hpp"
#include "watch/budget.hpp"
#include "watch/checks/mapping.hpp"
#include "watch/complaint.hpp"
#include "watch/host/address_space.hpp"
#include "watch/host/heap.hpp"
#include "watch/host/tripwire.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <list>
#include <utility>

namespace clarify::watch {

/// What no transfer has written. A storage that has none of this is taken to be written.
struct UnwrittenBytes {
  std::vector<Region> gaps; ///< Ascending, each a plain run. None if the driver can find them.
  /// The word that the gaps were filled with before a kernel could write them; 0 if none has.
  std::uint32_t pattern = 0;
  std::uint64_t elementBytes = sizeof(std::uint32_t); ///< A smaller gap may be padding.
  CallSite launched = CallSite::Unknown;
};

namespace unwritten_read {
namespace {

constexpr std::size_t maxGaps = 16;
constexpr std::size_t maxReads = 8;
constexpr std::size_t wiresPerRead = 4;
constexpr std::uint64_t maxPatternBytes = 64 << 20;
constexpr std::uint64_t wordBytes = sizeof(std::uint32_t);
/// In more data than this, one word may equal the pattern by chance.
constexpr std::uint64_t smallBytes = 64 << 10;

/// A read or a map that may have brought unwritten bytes to the host.
struct Read {
  Stamp stamp;
  Region region;
  Region host;
  UnwrittenBytes unwritten;
  std::string name;
  CallSite site;
  CallSite created;
  std::weak_ptr<Storage> storage;
  bool isMap; ///< Then the host's memory goes with the object.
  bool arrived = false;
  std::list<Tripwire> wires;
};

[[clang::no_destroy]] std::list<Read> reads;
[[clang::no_destroy]] Budget fills;
[[clang::no_destroy]] Budget searches;

/// A different one each time, so that the copy of one buffer's gap is not taken for a gap in another. For floats it is
/// all but zero, so that a program which counts on new buffers being zero keeps its results.
std::uint32_t newPattern(const compiler::Parameter& parameter) {
  static std::uint32_t count = 0;
  bool holdsFloats = parameter.baseTypeName.starts_with("float") || parameter.baseTypeName.starts_with("double");
  return (holdsFloats ? 0x00A1B3C5 : 0xCDA1B3C5) ^ (++count % 0x1000 << 8);
}

/// False if the driver has no way to do it.
bool fillGaps(const Command& launch, const Access& access, std::uint32_t pattern) {
  Storage& storage = *access.storage;
  const Handle* argument = findHandle(bytesAt(launch.kernel->arguments[access.argument].bits));
  auto* memory = argument != nullptr ? static_cast<Memory*>(argument->object) : nullptr;
  bool isWholeBuffer =
      memory != nullptr && memory->type == CL_MEM_OBJECT_BUFFER && memory->bytes.span() == storage.sizeBytes;
  for (const Region& gap : std::vector(storage.unwritten->gaps)) {
    std::uint64_t start = roundUp(gap.start(), wordBytes);
    std::uint64_t words = gap.end() > start ? (gap.end() - start) / wordBytes : 0;
    if (storage.contents != nullptr || words == 0) {
      std::fill_n(reinterpret_cast<std::uint32_t*>(storage.contents + start), words, pattern);
      continue;
    }
    Unlock unlock;
    if (!isWholeBuffer ||
        !launch.call.driver().fillUnwritten(static_cast<cl_command_queue>(launch.queue->inner),
                                            static_cast<cl_mem>(memory->inner), start, words * wordBytes, pattern))
      return false;
  }
  return true;
}

/// Whether what the launch leaves out of an object will show by the pattern.
bool prepareGaps(const Command& launch, const Access& access) {
  std::shared_ptr<UnwrittenBytes> unwritten = access.storage->unwritten;
  const compiler::Parameter* parameter = launch.kernel->parameter(access.argument);
  bool isAlsoRead = std::ranges::any_of(
      launch.accesses, [&](const Access& other) { return other.storage == access.storage && other.reads; });
  if (parameter == nullptr || parameter->access == compiler::ImageAccess::ReadWrite || isAlsoRead ||
      access.storage->sizeBytes > maxPatternBytes)
    return false;
  // No command that has been enqueued writes the gaps, so the device is not using them.
  if (unwritten->pattern == 0 && fills.spend(launch.call.site()))
    if (std::uint32_t pattern = newPattern(*parameter); fillGaps(launch, access, pattern))
      unwritten->pattern = pattern;
  return unwritten->pattern != 0;
}

/// The gaps of a rectangle count as written too.
void markWritten(Storage& storage, const Region& written) {
  std::vector<Region> gaps;
  for (const Region& gap : storage.unwritten->gaps) {
    if (gap.start() < written.start())
      gaps.emplace_back(gap.start(), std::min(gap.end(), written.start()) - gap.start());
    if (std::uint64_t start = std::max(gap.start(), written.end()); start < gap.end())
      gaps.emplace_back(start, gap.end() - start);
  }
  gaps.resize(std::min(gaps.size(), maxGaps));
  storage.unwritten->gaps = std::move(gaps);
  if (storage.unwritten->gaps.empty())
    storage.unwritten.reset();
}

/// The first run of whole elements that still hold the pattern, within [start, end) of the object.
Region findPattern(const Read& read, std::uint64_t start, std::uint64_t end, std::uint64_t hostOffset) {
  const UnwrittenBytes& unwritten = read.unwritten;
  std::uint64_t step = unwritten.elementBytes;
  auto isUnwritten = [&](std::uint64_t element) {
    for (std::uint64_t offset = element; offset < element + step; offset += wordBytes)
      if (std::memcmp(bytesAt(offset + hostOffset), &unwritten.pattern, wordBytes) != 0)
        return false;
    return true;
  };
  for (std::uint64_t first = roundUp(start, step); first + step <= end; first += step) {
    std::uint64_t last = first;
    while (last + step <= end && isUnwritten(last))
      last += step;
    if (last - first > wordBytes || (last != first && (last == end || read.region.span() <= smallBytes)))
      return {first, last - first};
  }
  return {};
}

void reportUse(const Read& read, const Region& gap, CallSite site) {
  // A refused store or a failed command explains the gap.
  if (report::hasErrors())
    return;
  complain(
      {.check = Check::UnwrittenRead,
       .severity = Severity::Warning,
       .message = fmt::format("the host uses bytes of {} that nothing wrote", read.name),
       .detail = fmt::format("they are among {} such bytes at offset {}", gap.span(), gap.start()),
       .advice = read.unwritten.launched != CallSite::Unknown
                     ? "make the global size cover every element, or fill the buffer first; a new buffer is not zeroed"
                     : "write or fill all that is read back; a new buffer is not zeroed, and sizes are in bytes",
       .locations = {at("read back", read.site), at("used", site, "this loads some of them"),
                     at("launched", read.unwritten.launched, "this left them out"), at("created", read.created)}});
}

/// The first run of whole elements within `bytes` that nothing wrote, by the driver's word.
Region askForGap(const Storage& storage, std::uint64_t step, Region bytes) {
  constexpr int mostPaddings = 4096;
  for (int tried = 0; tried < mostPaddings; ++tried) {
    Region run = storage.findGap(bytes);
    std::uint64_t start = roundUp(run.start(), step);
    if (run.empty() || start + step <= run.end())
      return {start, run.end() / step * step - start};
    bytes = {run.end(), bytes.end() - run.end()};
  }
  return {};
}

/// `hostOffset` leads from a byte of the object to the host's copy.
Region findGap(const Read& read, const Region& bytes, std::uint64_t hostOffset) {
  if (std::shared_ptr<Storage> storage = read.storage.lock(); storage && storage->findGap)
    return askForGap(*storage, read.unwritten.elementBytes, bytes);
  for (const Region& candidate : read.unwritten.gaps) {
    std::uint64_t start = std::max(candidate.start(), bytes.start());
    std::uint64_t end = std::min(candidate.end(), bytes.end());
    Region gap = start >= end                  ? Region()
                 : read.unwritten.pattern != 0 ? findPattern(read, start, end, hostOffset)
                                               : Region(start, end - start);
    if (gap.span() >= wordBytes)
      return gap;
  }
  return {};
}

void watchRow(Read& read, Region bytes, std::uint64_t hostOffset) {
  while (!bytes.empty() && read.wires.size() < wiresPerRead) {
    Region gap = findGap(read, bytes, hostOffset);
    if (gap.empty())
      return;
    heap::watchBlock(read.host.start());
    read.wires.emplace_back().armForUse(gap.movedBy(hostOffset), read.site,
                                        [&read, gap](CallSite used) { reportUse(read, gap, used); });
    bytes = {gap.end(), bytes.end() - gap.end()};
  }
}

void watchGaps(Read& read) {
  // Rows that touch have been merged, on either side.
  std::uint64_t rowBytes = std::min(read.region.rowBytes(), read.host.rowBytes());
  auto rowStart = [&](const Region& region, std::uint64_t row) {
    return region.rowBytes() == rowBytes ? region.rowStart(row) : region.start() + row * rowBytes;
  };
  for (std::uint64_t row = 0; row < read.region.sizeBytes() / rowBytes && read.wires.size() < wiresPerRead; ++row)
    watchRow(read, {rowStart(read.region, row), rowBytes}, rowStart(read.host, row) - rowStart(read.region, row));
}

void recordRead(const Command& command, const Access& access) {
  const UnwrittenBytes& unwritten = *access.storage->unwritten;
  bool isMap = command.type == Command::Type::Map;
  Region host = isMap ? mapping::hostBytesOf(command) : command.hostTarget;
  bool meetsGap =
      std::any_of(unwritten.gaps.begin(), unwritten.gaps.end(), [&](auto& gap) { return gap.overlaps(access.region); });
  if (host.empty() || (!meetsGap && !access.storage->findGap) || command.isHeldBack() ||
      !searches.spend(command.call.site()))
    return;
  if (reads.size() == maxReads)
    reads.pop_front();
  reads.emplace_back(command.stamp, access.region, host, unwritten, access.storage->name(), command.call.site(),
                     access.storage->created, access.storage, isMap);
}

} // namespace

void onCreated(Storage& storage) {
  if (isOn(Check::UnwrittenRead))
    storage.unwritten =
        std::make_shared<UnwrittenBytes>(std::vector<Region>(storage.findGap ? 0 : 1, {0, storage.sizeBytes}));
}

void vet(Command& command) {
  reads.remove_if([&](const Read& read) {
    bool isUnmapped = command.type == Command::Type::Unmap && read.host.start() == addressOf(command.mappedPointer);
    return isUnmapped || command.hostTarget.overlaps(read.host);
  });
  for (const Access& access : command.accesses) {
    Storage& storage = *access.storage;
    if (!command.kernel || !storage.unwritten || !access.writes)
      continue;
    std::shared_ptr<UnwrittenBytes> unwritten = storage.unwritten;
    const compiler::Parameter* parameter = command.kernel->parameter(access.argument);
    if (!storage.findGap && !prepareGaps(command, access)) {
      storage.unwritten.reset();
      continue;
    }
    unwritten->launched = command.call.site();
    if (parameter != nullptr && parameter->kind == compiler::ParameterKind::Pointer && parameter->sizeBytes > wordBytes)
      unwritten->elementBytes = roundUp(parameter->sizeBytes, wordBytes);
  }
}

void record(const Command& command) {
  for (const Access& access : command.accesses) {
    if (!access.storage->unwritten || command.kernel)
      continue;
    if (access.reads && !access.writes)
      recordRead(command, access);
    if (access.writes && !access.storage->findGap) {
      markWritten(*access.storage, access.region);
    } else if (access.writes && command.accesses.size() > 1) {
      // A copy may bring gaps that were not there when an earlier read ran, and padding of the source's elements.
      reads.remove_if([&](const Read& read) { return !read.arrived && read.storage.lock() == access.storage; });
      if (const std::shared_ptr<UnwrittenBytes>& source = command.accesses.front().storage->unwritten)
        access.storage->unwritten->elementBytes = source->elementBytes;
    }
  }
}

void onFinished() {
  reads.remove_if([](Read& read) {
    if (!read.stamp.finished())
      return false;
    if (read.isMap && read.storage.expired())
      return true;
    if (!std::exchange(read.arrived, true) && exists(read.host))
      watchGaps(read);
    return std::ranges::none_of(read.wires, &Tripwire::isArmed);
  });
}

} // namespace unwritten_read
} // namespace clarify::watch

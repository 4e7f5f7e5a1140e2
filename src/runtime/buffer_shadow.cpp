#include "runtime/buffer_shadow.hpp"

#include "compiler/shadow_byte.hpp"
#include "report/reporter.hpp"
#include "runtime/allocation.hpp"
#include "runtime/unset_results.hpp"
#include "support/rounding.hpp"

#include <fmt/core.h>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <span>
#include <utility>

namespace clarify::runtime {
namespace {

namespace shadow = compiler::shadow;

/// From this size on the system gives zeros that take no memory.
constexpr std::size_t leastMappedBytes = 256 << 10;
constexpr std::size_t pageBytes = 4096;
/// A process may have only so many mappings.
constexpr std::size_t mostPieces = 64;
constexpr std::size_t mostIslands = 4096;
constexpr int neverWritten = shadow::originBits;
constexpr int unsetResult = shadow::originBits | shadow::storedBit | shadow::resultBit;

/// Rounded down to whole blocks, unless that is all.
std::size_t countLeadingZeros(const std::byte* bytes, std::size_t sizeBytes) {
  static constexpr std::array<std::byte, 1024> zeros{};
  for (std::size_t done = 0; done < sizeBytes; done += zeros.size())
    if (std::memcmp(bytes + done, zeros.data(), std::min(zeros.size(), sizeBytes - done)) != 0)
      return done;
  return sizeBytes;
}

/// Gives zeros. Throws std::bad_alloc.
std::byte* allocate(std::size_t sizeBytes) {
  const std::size_t allocatedBytes = sizeBytes + Allocation::slackBytes;
  void* block = sizeBytes < leastMappedBytes ? std::calloc(1, allocatedBytes)
                                             : mmap(nullptr, allocatedBytes, PROT_READ | PROT_WRITE,
                                                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (!block || block == MAP_FAILED)
    throw std::bad_alloc();
  return static_cast<std::byte*>(block);
}

/// Puts zeros that take no memory in the place of a mapping's pages.
bool mapZeros(std::byte* start, std::size_t sizeBytes) {
  return mmap(start, sizeBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1,
              0) != MAP_FAILED;
}

/// The same for any other byte: one small file is mapped again and again, and a page is copied when it is written.
bool mapRepeated(std::byte* start, std::size_t sizeBytes, int byte) {
  const std::size_t pieceBytes = roundUp(ceilDivide(sizeBytes, mostPieces), pageBytes);
  std::array<char, pageBytes> page{};
  page.fill(static_cast<char>(byte));
  const int file = memfd_create("clarify-shadow", MFD_CLOEXEC);
  if (file < 0)
    return false;
  bool succeeds = true;
  for (std::size_t done = 0; succeeds && done < pieceBytes; done += pageBytes)
    succeeds = write(file, page.data(), pageBytes) == pageBytes;
  for (std::size_t done = 0; succeeds && done < sizeBytes; done += pieceBytes)
    succeeds = mmap(start + done, std::min(pieceBytes, sizeBytes - done), PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_NORESERVE | MAP_FIXED, file, 0) != MAP_FAILED;
  close(file);
  return succeeds;
}

/// Sets some bytes of a shadow. A long run takes next to no memory.
void fill(std::span<std::byte> shadow, std::size_t start, std::size_t end, int byte) {
  std::size_t first = end;
  std::size_t last = end;
  if (end - start >= std::max(leastMappedBytes, shadow.size() / mostPieces)) {
    first = roundUp(start, pageBytes);
    last = end / pageBytes * pageBytes;
    if (!(byte == 0 ? mapZeros(&shadow[first], last - first) : mapRepeated(&shadow[first], last - first, byte)))
      first = last;
  }
  std::memset(shadow.data() + start, byte, first - start);
  std::memset(shadow.data() + last, byte, end - last);
}

report::Finding describeReadBack(const UnsetStore& store, std::size_t offsetBytes, report::CallSite site) {
  report::Finding finding{
      .check = Check::Uninitialized,
      .severity = report::Severity::Warning,
      .blame = store.origin->isBuffer ? report::Blame::Host : report::Blame::Kernel,
      .kernel = store.kernel,
      .message = fmt::format("the host reads back results that come from uninitialised {}", store.origin->subject),
      .detail = fmt::format("the first of them is at byte {} of the buffer", offsetBytes),
      .advice = store.origin->advice,
      .locations = {store.place,
                    store.origin->place,
                    {.role = "read back", .callSite = site},
                    {.role = "launched", .callSite = store.launched}}};
  store.origin->appendAccesses(finding);
  return finding;
}

} // namespace

void UnsetOrigin::appendAccesses(report::Finding& finding) const {
  for (const report::Location& access : accesses)
    if (!quotesLineOf(finding, access))
      finding.locations.push_back(access);
}

BufferShadow::BufferShadow(const std::byte* data, std::size_t sizeBytes, bool isFilled)
    : data_(data), sizeBytes_(sizeBytes), filledBytes_(isFilled ? sizeBytes : 0), flag_(!isFilled),
      untouched_(!isFilled) {}

BufferShadow::~BufferShadow() {
  if (sizeBytes_ < leastMappedBytes)
    std::free(bytes_);
  else if (bytes_)
    munmap(bytes_, sizeBytes_ + Allocation::slackBytes);
}

std::unique_ptr<BufferShadow> BufferShadow::create(const std::byte* data, std::size_t sizeBytes, bool isFilled) {
  return report::enabledChecks().has(Check::Uninitialized) ? std::make_unique<BufferShadow>(data, sizeBytes, isFilled)
                                                           : nullptr;
}

void BufferShadow::materialize() {
  if (bytes_)
    return;
  bytes_ = allocate(sizeBytes_);
  std::size_t gap = filledBytes_;
  for (const auto& [start, end] : std::exchange(islands_, {})) {
    fill({bytes_, sizeBytes_}, gap, std::max(gap, start), neverWritten);
    gap = std::max(gap, end);
  }
  fill({bytes_, sizeBytes_}, gap, sizeBytes_, neverWritten);
}

void BufferShadow::clear() {
  if (flag_.exchange(0) != 0 && bytes_)
    fill({bytes_, sizeBytes_}, 0, sizeBytes_, 0);
  filledBytes_ = sizeBytes_;
  islands_.clear();
  lastStore_.reset();
}

void BufferShadow::markWritten(const std::byte* start, std::size_t sizeBytes) {
  if (!hasGaps())
    return;
  const std::scoped_lock lock(mutex_);
  untouched_ = false;
  const std::size_t offset = start - data_;
  if (offset <= filledBytes_)
    filledBytes_ = std::max(filledBytes_, offset + sizeBytes);
  else if (!bytes_)
    islands_[offset] = std::max(islands_[offset], offset + sizeBytes);
  for (; !islands_.empty() && islands_.begin()->first <= filledBytes_; islands_.erase(islands_.begin()))
    filledBytes_ = std::max(filledBytes_, islands_.begin()->second);
  if (islands_.size() > mostIslands)
    materialize();
  if (filledBytes_ == sizeBytes_)
    clear();
  else if (bytes_)
    fill({bytes_, sizeBytes_}, offset + countLeadingZeros(bytes_ + offset, sizeBytes), offset + sizeBytes, 0);
}

void BufferShadow::copy(const std::byte* to, BufferShadow& source, const std::byte* from, std::size_t sizeBytes) {
  std::shared_ptr<const UnsetStore> store;
  {
    const std::scoped_lock lock(source.mutex_);
    const std::size_t end = from - source.data_ + sizeBytes;
    if (source.hasGaps() && end > source.filledBytes_)
      source.materialize();
    else
      from = nullptr;
    store = source.lastStore_;
  }
  if (!from || isAbandoned() || countLeadingZeros(source.shadowOf(from), sizeBytes) == sizeBytes)
    return markWritten(to, sizeBytes);
  const std::scoped_lock lock(mutex_);
  materialize();
  std::memmove(shadowOf(to), source.shadowOf(from), sizeBytes);
  filledBytes_ = std::min<std::size_t>(filledBytes_, to - data_);
  flag_ = 1;
  untouched_ = untouched_ && source.untouched_;
  if (store)
    lastStore_ = std::move(store);
}

void BufferShadow::checkReadBack(const std::byte* start, std::size_t sizeBytes, report::CallSite site) {
  const std::shared_ptr<const UnsetStore> store = hasGaps() ? lastStore() : nullptr;
  if (!store || !store->isResult || store->origin->reported)
    return;
  const auto* first = static_cast<const std::byte*>(std::memchr(shadowOf(start), unsetResult, sizeBytes));
  if (!first || store->origin->reported.exchange(true))
    return;
  const std::byte* end = std::find_if(first, static_cast<const std::byte*>(shadowOf(start)) + sizeBytes,
                                      [](std::byte mark) { return mark != std::byte{unsetResult}; });
  const report::Finding finding = describeReadBack(*store, first - bytes_, site);
  report::submit(finding);
  keepUnsetResult(
      {reinterpret_cast<std::uint64_t>(data_ + (first - bytes_)), static_cast<std::uint64_t>(end - first), finding});
}

void BufferShadow::abandon() {
  const std::scoped_lock lock(mutex_);
  abandoned_ = true;
  clear();
}

std::pair<std::size_t, std::size_t> BufferShadow::findUnwritten(std::size_t start, std::size_t end) {
  const std::scoped_lock lock(mutex_);
  start = std::max(start, filledBytes_);
  if (!hasGaps() || start >= end)
    return {};
  if (!bytes_ && islands_.empty())
    return {start, end};
  materialize();
  auto* first = static_cast<std::byte*>(std::memchr(bytes_ + start, neverWritten, end - start));
  if (!first)
    return {};
  auto* last = std::find_if(first, bytes_ + end, [](std::byte mark) { return mark != std::byte{neverWritten}; });
  return {first - bytes_, last - bytes_};
}

void BufferShadow::prepareLaunch(bool mayWrite) {
  const std::scoped_lock lock(mutex_);
  // A new output is likely to be written all over, for which huge pages are much faster than copied ones.
  if (!bytes_ && mayWrite && untouched_ && hasGaps() && sizeBytes_ >= leastMappedBytes) {
    bytes_ = allocate(sizeBytes_);
    madvise(bytes_, sizeBytes_, MADV_HUGEPAGE);
    std::memset(bytes_, neverWritten, sizeBytes_);
  }
  materialize();
  if (!hasGaps())
    return;
  untouched_ = untouched_ && !mayWrite;
  filledBytes_ += countLeadingZeros(bytes_ + filledBytes_, sizeBytes_ - filledBytes_);
  if (filledBytes_ == sizeBytes_)
    clear();
}

void BufferShadow::recordStore(std::shared_ptr<const UnsetStore> store) {
  const std::scoped_lock lock(mutex_);
  filledBytes_ = 0;
  flag_ = 1;
  lastStore_ = std::move(store);
}

std::shared_ptr<const UnsetStore> BufferShadow::lastStore() const {
  const std::scoped_lock lock(mutex_);
  return lastStore_;
}

} // namespace clarify::runtime

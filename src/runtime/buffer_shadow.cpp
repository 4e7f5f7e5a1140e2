#include "runtime/buffer_shadow.hpp"

#include "compiler/shadow_byte.hpp"
#include "report/reporter.hpp"
#include "runtime/allocation.hpp"
#include "runtime/unset_results.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace clarify::runtime {
namespace {

namespace shadow = compiler::shadow;

/// From this size on the system gives zeros that take no memory.
constexpr std::size_t leastMappedBytes = 256 << 10;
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
    if (std::ranges::none_of(finding.locations, [&](const report::Location& quoted) {
          return quoted.line == access.line && quoted.file == access.file;
        }))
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
  const std::size_t allocatedBytes = sizeBytes_ + Allocation::slackBytes;
  void* block = sizeBytes_ < leastMappedBytes ? std::calloc(1, allocatedBytes)
                                              : mmap(nullptr, allocatedBytes, PROT_READ | PROT_WRITE,
                                                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (!block || block == MAP_FAILED)
    throw std::bad_alloc();
  if (sizeBytes_ >= leastMappedBytes && filledBytes_ < sizeBytes_)
    madvise(block, allocatedBytes, MADV_HUGEPAGE);
  bytes_ = static_cast<std::byte*>(block);
  std::memset(bytes_ + filledBytes_, neverWritten, sizeBytes_ - filledBytes_);
  for (const auto& [start, end] : std::exchange(islands_, {}))
    std::memset(bytes_ + start, 0, end - start);
}

void BufferShadow::clear() {
  if (flag_.exchange(0) != 0 && bytes_) {
    if (sizeBytes_ < leastMappedBytes)
      std::memset(bytes_, 0, sizeBytes_);
    else
      madvise(bytes_, sizeBytes_, MADV_DONTNEED);
  }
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
    std::memset(bytes_ + offset, 0, sizeBytes);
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

#include "runtime/buffer_shadow.hpp"

#include "compiler/shadow_byte.hpp"
#include "report/reporter.hpp"
#include "runtime/unset_results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace clarify::runtime {
namespace {

namespace shadow = compiler::shadow;

constexpr std::size_t fewIslands = 16;
constexpr std::size_t mostIslands = 4096;
constexpr int neverWritten = shadow::originBits;
constexpr int unsetResult = shadow::originBits | shadow::storedBit | shadow::resultBit;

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

std::unique_ptr<BufferShadow> BufferShadow::create(const std::byte* data, std::size_t sizeBytes, bool isFilled) {
  return report::enabledChecks().has(Check::Uninitialized) ? std::make_unique<BufferShadow>(data, sizeBytes, isFilled)
                                                           : nullptr;
}

void BufferShadow::materialize() {
  ++borrowers_;
  ++version_;
  if (pages_)
    return;
  pages_.emplace(sizeBytes_);
  std::size_t gap = filledBytes_;
  for (const auto& [start, end] : std::exchange(islands_, {})) {
    pages_->fill(gap, std::max(gap, start), neverWritten);
    gap = std::max(gap, end);
  }
  pages_->fill(gap, sizeBytes_, neverWritten);
}

void BufferShadow::clear() {
  if (flag_.exchange(0) != 0 && pages_)
    pages_->fill(0, sizeBytes_, 0);
  filledBytes_ = sizeBytes_;
  islands_.clear();
  lastStore_.reset();
}

void BufferShadow::markWritten(const std::byte* start, std::size_t sizeBytes) {
  if (!noteWrite())
    return;
  const std::scoped_lock lock(mutex_);
  untouched_ = false;
  const std::size_t offset = start - data_;
  if (offset <= filledBytes_)
    filledBytes_ = std::max(filledBytes_, offset + sizeBytes);
  else if (!pages_)
    islands_[offset] = std::max(islands_[offset], offset + sizeBytes);
  for (; !islands_.empty() && islands_.begin()->first <= filledBytes_; islands_.erase(islands_.begin()))
    filledBytes_ = std::max(filledBytes_, islands_.begin()->second);
  if (islands_.size() > mostIslands)
    materialize();
  if (filledBytes_ == sizeBytes_)
    clear();
  else if (pages_)
    pages_->fill(offset + countLeadingZeros(bytes() + offset, sizeBytes), offset + sizeBytes, 0);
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
  const report::Finding finding = describeReadBack(*store, first - bytes(), site);
  report::submit(finding);
  keepUnsetResult(
      {reinterpret_cast<std::uint64_t>(data_ + (first - bytes())), static_cast<std::uint64_t>(end - first), finding});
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
  if (!pages_ && islands_.empty())
    return {start, end};
  materialize();
  auto* first = static_cast<std::byte*>(std::memchr(bytes() + start, neverWritten, end - start));
  if (!first)
    return {};
  auto* last = std::find_if(first, bytes() + end, [](std::byte mark) { return mark != std::byte{neverWritten}; });
  return {first - bytes(), last - bytes()};
}

bool BufferShadow::stillHasGaps() {
  if (!hasGaps())
    return false;
  const std::scoped_lock lock(mutex_);
  if (advanceFilled())
    clear();
  return hasGaps();
}

/// True if all is filled.
bool BufferShadow::advanceFilled() {
  if (pages_)
    filledBytes_ += countLeadingZeros(bytes() + filledBytes_, sizeBytes_ - filledBytes_);
  return filledBytes_ == sizeBytes_;
}

bool BufferShadow::isNewAndLarge() const {
  const std::scoped_lock lock(mutex_);
  return untouched_ && hasGaps() && !pages_ && sizeBytes_ >= ShadowPages::leastMappedBytes;
}

void BufferShadow::prepareLaunch(bool mayWrite) {
  const bool isNewOutput = mayWrite && isNewAndLarge();
  const std::scoped_lock lock(mutex_);
  if (isNewOutput && untouched_ && !pages_)
    pages_.emplace(sizeBytes_, neverWritten);
  // Without pages and with few islands, the gaps are either long or few, and take little memory from the start.
  const bool isRagged = hasGaps() && (pages_ || islands_.size() > fewIslands);
  materialize();
  if (!std::exchange(wasLaunched_, true) && !mayWrite && isRagged)
    pages_->trim();
  untouched_ = untouched_ && !mayWrite;
}

void BufferShadow::shrink() {
  const std::scoped_lock lock(mutex_);
  if (!hasGaps() || borrowers_ != 1)
    return;
  if (!advanceFilled())
    return pages_->trim();
  if (!lastStore_)
    pages_.reset();
  clear();
}

void BufferShadow::markUnwritten(std::size_t start, std::size_t end, std::uint64_t version) {
  const std::scoped_lock lock(mutex_);
  if (abandoned_)
    return;
  // First, so that a markWritten which this does not see waits for the lock.
  flag_ = 1;
  if (version_ != version)
    return;
  pages_->fill(start, end, neverWritten);
  filledBytes_ = std::min(filledBytes_, start);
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

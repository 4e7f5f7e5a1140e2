#include "runtime/concurrency/sync_log.hpp"

#include <unordered_set>

namespace clarify::runtime {
namespace {

using Kind = compiler::Synchronization::Kind;

constexpr std::uint64_t mostEvents = 1 << 21;
constexpr std::uint64_t mostSearchSteps = 1 << 27;

/// An operation at the time of the `fence` that makes it release or acquire.
template <class Event> Event throughFence(const Event& operation, std::type_identity_t<Event> fence) {
  fence.place = operation.place;
  fence.sequence = operation.sequence;
  fence.what.scope = std::min(fence.what.scope, operation.what.scope);
  return fence;
}

} // namespace

void SyncLog::add(const compiler::Synchronization& what, std::uint64_t address, std::uint64_t stamp,
                  std::uint64_t fenced) {
  const std::scoped_lock lock(mutex_);
  if (eventCount_ == mostEvents)
    return;
  // Each group in turn has the same local addresses.
  const Event event{what, what.inLocalMemory ? address ^ stamps_.unitStart(stamp) : address, stamp, fenced,
                    ++eventCount_};
  switch (what.kind) {
  case Kind::Read: return addRead(event);
  case Kind::Write: return addWrite(event);
  case Kind::Fence: return addFence(event);
  }
}

void SyncLog::addRead(const Event& read) {
  (read.what.acquires ? acquiresByUnit_[stamps_.unitStart(read.stamp)] : pending_[stamps_.identity(read.stamp)].reads)
      .push_back(read);
}

void SyncLog::addWrite(const Event& write) {
  const auto release = [&](const Event& event) {
    releasesByUnit_[stamps_.unitStart(event.stamp)].push_back(event);
    releasesByPlace_[event.place].push_back(event);
  };
  if (write.what.releases)
    release(write);
  if (const auto own = pending_.find(stamps_.identity(write.stamp)); own != pending_.end() && own->second.releaseFence)
    release(throughFence(write, *own->second.releaseFence));

  // Kernels in OpenCL C 1.x let each work-item fence its stores, meet at a barrier, and have one of them tell the
  // world.
  const auto shared = lastFences_.find(stamps_.unitStart(write.stamp));
  if (shared != lastFences_.end() && shared->second.stamp < stamps_.epochStart(write.stamp)) {
    const std::uint64_t fenced = stamps_.epochStart(shared->second.stamp) + stamps_.layout().epoch.step;
    release(throughFence(write, {.what = shared->second.what, .stamp = write.stamp, .fenced = fenced}));
  }
}

void SyncLog::addFence(const Event& fence) {
  Pending& pending = pending_[stamps_.identity(fence.stamp)];
  if (fence.what.acquires) {
    for (const Event& read : pending.reads)
      acquiresByUnit_[stamps_.unitStart(fence.stamp)].push_back(throughFence(read, fence));
    if (fence.what.scope == Scope::Device && fence.what.ordersGlobal)
      pending.reads.clear();
  }
  if (fence.what.releases)
    pending.releaseFence = lastFences_[stamps_.unitStart(fence.stamp)] = fence;
}

std::span<const SyncLog::Event> SyncLog::scan(const Events& events, std::uint64_t key) {
  const auto found = events.find(key);
  if (found == events.end())
    return {};
  searchSteps_ += found->second.size();
  return found->second;
}

bool SyncLog::synchronizesWith(const Event& release, const Event& acquire, bool inLocalMemory) {
  ++searchSteps_;
  const auto applies = [&](const Event& event) {
    return inLocalMemory ? event.what.ordersLocal : event.what.ordersGlobal;
  };
  const Scope scope = std::min(release.what.scope, acquire.what.scope);
  return release.place == acquire.place && release.sequence < acquire.sequence && applies(release) &&
         applies(acquire) && (scope == Scope::Device || scope >= stamps_.distance(release.stamp, acquire.stamp));
}

Moment SyncLog::momentOf(const Event& event, bool inLocalMemory) const {
  return {event.stamp, inLocalMemory ? stamps_.epochStart(event.stamp) : event.fenced,
          stamps_.subEpochStart(event.stamp)};
}

bool SyncLog::orders(std::uint64_t stamp, bool writes, const Moment& later, bool inLocalMemory) {
  const std::scoped_lock lock(mutex_);
  const auto isExhausted = [&] { return eventCount_ == mostEvents || searchSteps_ > mostSearchSteps; };
  if (isExhausted())
    return true;
  std::vector<const Event*> goals;
  for (const Event& release : scan(releasesByUnit_, stamps_.unitStart(stamp)))
    if (stamps_.precedes(stamp, writes, momentOf(release, inLocalMemory)))
      goals.push_back(&release);

  // Breadth first, backwards from `later`: nearly every chain has one link.
  std::vector<const Event*> acquires;
  std::unordered_set<const Event*> seen;
  const auto reachesGoal = [&](const Moment& moment) {
    for (const Event& acquire : scan(acquiresByUnit_, stamps_.unitStart(moment.stamp))) {
      if (!stamps_.precedes(acquire.stamp, false, moment) || !seen.insert(&acquire).second)
        continue;
      if (isExhausted() || std::ranges::any_of(goals, [&](const Event* goal) {
            return synchronizesWith(*goal, acquire, inLocalMemory);
          }))
        return true;
      acquires.push_back(&acquire);
    }
    return false;
  };
  if (goals.empty() || reachesGoal(later))
    return !goals.empty();
  for (std::size_t next = 0; next < acquires.size(); ++next)
    for (const Event& release : scan(releasesByPlace_, acquires[next]->place))
      if (isExhausted() || (synchronizesWith(release, *acquires[next], inLocalMemory) && seen.insert(&release).second &&
                            reachesGoal(momentOf(release, inLocalMemory))))
        return true;
  return false;
}

} // namespace clarify::runtime

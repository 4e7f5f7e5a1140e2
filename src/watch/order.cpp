#include "watch/order.hpp"

#include <algorithm>

namespace clarify::watch {
namespace {

/// With more independent commands than this in a queue, some are taken to be in order. That only hides findings.
constexpr std::size_t maxLanes = 32;
constexpr std::size_t maxUserEvents = 128;

} // namespace

void Clock::add(const Stamp& stamp) {
  if (stamp.finished())
    return;
  Stamp* spare = nullptr;
  for (Stamp& known : latest_) {
    if (known.chain == stamp.chain) {
      known.position = std::max(known.position, stamp.position);
      return;
    }
    spare = known.finished() ? &known : spare;
  }
  if (spare != nullptr)
    *spare = stamp;
  else if (!stamp.chain->isUserEvent || latest_.size() < maxUserEvents || !unsetUserEvent())
    latest_.push_back(stamp);
}

void Clock::add(const Clock& other) {
  for (const Stamp& stamp : other.latest_)
    add(stamp);
}

bool Clock::follows(const Stamp& stamp) const {
  return stamp.finished() || std::any_of(latest_.begin(), latest_.end(), [&](const Stamp& known) {
           return known.chain == stamp.chain && known.position >= stamp.position;
         });
}

bool Clock::finished() const {
  return std::all_of(latest_.begin(), latest_.end(), [](const Stamp& stamp) { return stamp.finished(); });
}

std::shared_ptr<Chain> Clock::unsetUserEvent() const {
  for (const Stamp& stamp : latest_)
    if (stamp.chain->isUserEvent && !stamp.finished())
      return stamp.chain;
  return nullptr;
}

void Clock::markFinished() const {
  for (const Stamp& stamp : latest_)
    stamp.chain->finished = std::max(stamp.chain->finished, stamp.position);
}

QueueOrder::Lane& QueueOrder::laneFor(Clock& clock) {
  for (Lane& lane : lanes_)
    if (clock.follows({lane.chain, lane.chain->issued}))
      return lane;
  if (lanes_.size() < maxLanes)
    return lanes_.emplace_back();
  Lane& shared = lanes_[sharedLanes_++ % maxLanes];
  clock.add(shared.last);
  return shared;
}

Stamp QueueOrder::append(Clock& clock, bool isBarrier) {
  Lane& lane = laneFor(clock);
  Stamp stamp{lane.chain, ++lane.chain->issued};
  clock.add(stamp);
  lane.last = clock;
  everything_.add(clock);
  if (isBarrier)
    barrier_.add(clock);
  return stamp;
}

} // namespace clarify::watch

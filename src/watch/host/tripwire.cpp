#include "watch/host/tripwire.hpp"

#include "report/reporter.hpp"
#include "watch/budget.hpp"
#include "watch/call.hpp"
#include "watch/guard/page_guard.hpp"
#include "watch/host/fingerprint.hpp"
#include "watch/host/heap.hpp"
#include "watch/host/interruption.hpp"
#include "watch/host/watchpoints.hpp"
#include "watch/idleness.hpp"

#include <pthread.h>

#include <algorithm>
#include <utility>

namespace clarify::watch {
namespace {

using guard::RangeId;

constexpr std::uint64_t wiresPerCall = 4;
/// For a wire that was armed in its turn, this many calls wait for the driver so that the guard can go up.
constexpr unsigned waitsPerTurn = 8;
constexpr unsigned waitsIfUrgent = 512;
constexpr unsigned mostAttempts = 8;
/// A loop that fills an array anew may begin with the values that were there.
constexpr unsigned mostUnchangingStores = 64;

[[clang::no_destroy]] std::vector<Tripwire*> armed; ///< Oldest first.
[[clang::no_destroy]] Budget turns;
int callsInProgress = 0;

/// The memory of a child is a copy, which its parent's commands do not use.
void forgetAfterFork() {
  Tripwire::disarmWithin(Region::everything());
  callsInProgress = Call::inProgress() ? 1 : 0;
}

void noteObstacle() {
  static bool noted = false;
  if (guard::obstacle().empty() || std::exchange(noted, true))
    return;
  report::submit({.check = Check::HostPointer,
                  .severity = report::Severity::Note,
                  .blame = report::Blame::Nobody,
                  .message = "pages cannot be guarded, since " + guard::obstacle(),
                  .detail = "most reads of memory by the host are not seen"});
}

bool hasChanged(const guard::Touch& touch, const Region& watched) {
  for (std::size_t index = 0; index < touch.formerBytes; ++index)
    if (std::uint64_t address = touch.bytes.start() + index;
        *bytesAt(address) != touch.former[index] && watched.overlaps({address, 1}))
      return true;
  return false;
}

} // namespace

void Tripwire::arm(const Region& bytes, Trigger trigger, Importance importance, report::CallSite site,
                   std::function<void(const Touch&)> onTouch) {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, forgetAfterFork);
  Budget::Turn turn = turns.take(site, wiresPerCall);
  bool isAffordable = guard::canAfford(turn == Budget::Turn::First);
  if (turn == Budget::Turn::Skipped && !isAffordable && bytes == bytes_ && trigger == trigger_)
    return;
  disarm();
  if (bytes.empty() || (turn == Budget::Turn::Skipped && !isAffordable))
    return;
  if (armed.size() == guard::maxRanges)
    (*std::ranges::min_element(armed, {}, &Tripwire::importance_))->disarm();
  armed.push_back(this);
  heap::watchBlock(bytes.start());
  bytes_ = bytes;
  trigger_ = trigger;
  importance_ = importance;
  onTouch_ = std::move(onTouch);
  awaitsGuard_ = isAffordable;
  attempts_ = waitsLeft_ = unchangingStores_ = 0;
  home_ = HomeFrame(bytes.start());
  if (turn == Budget::Turn::Skipped)
    return;
  waitsLeft_ = importance == Importance::Urgent ? waitsIfUrgent : waitsPerTurn;
  Watchpoints::place(*this);
}

void Tripwire::armForUse(const Region& bytes, report::CallSite site, std::function<void(report::CallSite)> onUse) {
  // The memory may be filled anew without our hearing of it.
  arm(bytes, Trigger::ReadOrWrite, Importance::Lingering, site,
      [contents = Fingerprint(bytes), onUse = std::move(onUse)](const Touch& touch) {
        if (!touch.wrote && !touch.copied && !contents.hasChanged())
          onUse(touch.site);
      });
}

void Tripwire::disarm() {
  if (!isArmed())
    return;
  std::erase(armed, this);
  Watchpoints::remove(*this);
  if (range_ != RangeId::None)
    guard::remove(std::exchange(range_, RangeId::None));
  onTouch_ = nullptr;
}

void Tripwire::disarmWithin(const Region& bytes) {
  for (std::size_t index = armed.size(); index-- != 0;)
    if (armed[index]->bytes_.overlaps(bytes))
      armed[index]->disarm();
}

void Tripwire::onTransfer(const Region& bytes, report::CallSite site) {
  // Only where it starts: a transfer that runs into the memory from elsewhere is an overrun.
  auto isGiven = [&](Tripwire* wire) {
    return wire->trigger_ == Trigger::AnyOrTransfer && wire->bytes_.overlaps({bytes.start(), 1});
  };
  if (auto wire = bytes.empty() ? armed.end() : std::ranges::find_if(armed, isGiven); wire != armed.end()) {
    auto onTouch = (*wire)->onTouch_;
    (*wire)->disarm();
    onTouch({.site = site});
  }
}

bool Tripwire::wantsGuard() const { return awaitsGuard_ || range_ != RangeId::None; }

void Tripwire::fire(const Interruption& interruption, Touch touch) {
  if (home_.hasReturned())
    return disarm();
  auto onTouch = onTouch_;
  disarm();
  touch.site = report::captureInterruptedSite(interruption.instruction());
  onTouch(touch);
}

bool Tripwire::onGuardedTouch(const guard::Touch& touch, const void* context) {
  Interruption interruption(context);
  if (!touch.bySystemCall && interruption.mayBeAllocator(touch.wrote))
    return false;
  if (interruption.isInClarify() || Call::inProgress() || Lock::heldByThisThread())
    return true;
  Lock lock;
  // One wire's finding may disarm others.
  for (std::size_t index = armed.size(); (index = std::min(index, armed.size())) != 0;) {
    Tripwire& wire = *armed[--index];
    if (wire.range_ == RangeId::None || wire.range_ > touch.newestRange || !wire.bytes_.overlaps(touch.bytes) ||
        (!touch.wrote &&
         (wire.trigger_ == Trigger::Write || (!touch.bySystemCall && interruption.mayOverread(wire.bytes_)))))
      continue;
    bool changed = hasChanged(touch, wire.bytes_);
    if (wire.trigger_ != Trigger::Write || changed || touch.bySystemCall ||
        ++wire.unchangingStores_ == mostUnchangingStores)
      wire.fire(interruption,
                {.wrote = touch.wrote, .changed = changed, .copied = touch.bySystemCall || interruption.isCopying()});
  }
  return true;
}

void Tripwire::updateRanges() {
  std::vector<Tripwire*> waiting;
  std::vector<guard::Request> requests;
  for (Tripwire* wire : std::vector(armed)) {
    if (guard::Fate fate = wire->range_ != RangeId::None ? guard::fateOf(wire->range_) : guard::Fate::Alive;
        fate != guard::Fate::Alive) {
      wire->range_ = RangeId::None;
      wire->awaitsGuard_ = fate == guard::Fate::Interrupted;
      // Our own waiting for the driver interrupts the guard, and the waits are rationed already.
      if (wire->waitsLeft_ != 0)
        wire->attempts_ = 0;
    }
    if (wire->home_.hasReturned() || (!wire->wantsGuard() && wire->watchpoints_ == 0)) {
      wire->disarm();
    } else if (std::exchange(wire->awaitsGuard_, false) && wire->attempts_++ < mostAttempts && guard::canAfford(true)) {
      waiting.push_back(wire);
      requests.push_back({wire->bytes_, wire->trigger_ != Trigger::Write});
    }
  }
  bool added = requests.empty() || guard::add(requests, onGuardedTouch);
  for (std::size_t index = 0; index < waiting.size(); ++index) {
    waiting[index]->range_ = requests[index].id;
    waiting[index]->awaitsGuard_ = !added;
  }
  noteObstacle();
}

void Tripwire::onCallFromProgram() {
  ++callsInProgress;
  guard::lower();
}

void Tripwire::onReturnToProgram() {
  auto guardIsWanted = [] { return std::ranges::any_of(armed, &Tripwire::wantsGuard); };
  bool waits = false;
  for (Tripwire* wire : armed) {
    if (wire->waitsLeft_ != 0 && wire->wantsGuard() && (waits || !idleness::isIdle())) {
      --wire->waitsLeft_;
      waits = true;
    }
  }
  if (waits)
    idleness::waitUntilIdle();
  Watchpoints::onReturnToProgram();
  if (--callsInProgress == 0 && guardIsWanted() && idleness::isIdle()) {
    updateRanges();
    guard::raise();
  }
}

} // namespace clarify::watch

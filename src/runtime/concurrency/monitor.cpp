#include "runtime/concurrency/monitor.hpp"

#include "runtime/concurrency/race_finding.hpp"

#include <csetjmp>
#include <utility>

namespace clarify::runtime {

/// One worker's frame. Nothing may throw through generated code, so a call that cannot go on jumps out of it.
class Monitor::Share : public compiler::ConcurrencyFrame {
public:
  enum class Outcome : std::uint8_t { Finished, Stuck, OutOfMemory };

  Share(Monitor& monitor, unsigned worker)
      : ConcurrencyFrame{monitor.stamps_.layout()},
        races(monitor.variant_->code, monitor.stamps_, monitor.shadow_, monitor.log_, worker), waits(monitor.stamps_),
        copies(monitor.variant_->code, monitor.stamps_), log_(monitor.log_), shadow_(monitor.shadow_) {
    cells = races.cells();
    locate = [](ConcurrencyFrame* frame, Word address) { return static_cast<Share*>(frame)->shadow_.locate(address); };
    bind<&Share::onJudge>(judge);
    bind<&Share::onSynchronize>(synchronize);
    bind<&Share::onWait>(wait);
    bind<&Share::onSignal>(signal);
    bind<&Share::onStuck>(stuck);
    bind<&Share::onStartCopy>(startCopy);
    bind<&Share::onAwaitCopies>(awaitCopies);
    bind<&Share::onLeaveCopies>(leaveCopies);
    bind<&Share::onUseDuringCopy>(useDuringCopy);
  }

  Outcome run(const std::function<void()>& runTiles) {
    if (setjmp(exit_) == 0)
      runTiles();
    return outcome_;
  }

  RaceJudge races;
  WaitWatch waits;
  CopyWatch copies;

private:
  template <auto Handler, class... Words> static void bind(void (*&slot)(ConcurrencyFrame*, Words...)) {
    slot = [](ConcurrencyFrame* frame, Words... words) {
      auto* self = static_cast<Share*>(frame);
      try {
        (self->*Handler)(words...);
      } catch (const std::bad_alloc&) {
        self->outcome_ = Outcome::OutOfMemory;
      }
      if (self->outcome_ != Outcome::Finished)
        std::longjmp(self->exit_, 1);
    };
  }

  void onJudge(Word cell, Word record, Word fenced, Word subFenced) {
    races.judge(cell, record, {record & compiler::record::stampMask, fenced, subFenced});
  }
  void onSynchronize(Word what, Word address, Word stamp, Word fenced) {
    log_.add(std::bit_cast<compiler::Synchronization>(what), address, stamp, fenced);
  }
  void onWait(Word site, Word address, Word stamp, Word trustsGroupOrder) {
    waits.wait(site, address, stamp, trustsGroupOrder != 0);
  }
  void onSignal(Word address, Word stamp) { waits.signal(address, stamp); }
  void onStuck(Word site, Word stamp) {
    waits.stuck(site, stamp);
    outcome_ = Outcome::Stuck;
  }
  void onStartCopy(Word site, Word stamp, Word number, Word event, Word local, Word global, Word count,
                   Word elementBytes, Word stride) {
    copies.start({static_cast<std::uint32_t>(site),
                  stamp,
                  number,
                  event,
                  {local, count, elementBytes, elementBytes},
                  {global, count, elementBytes, elementBytes * stride}});
    pendingCopies = copies.pendingCount();
  }
  void onAwaitCopies(Word event) {
    copies.await(event);
    pendingCopies = copies.pendingCount();
  }
  void onLeaveCopies() { copies.leave(); }
  void onUseDuringCopy(Word site, Word address, Word stamp, Word started) { copies.use(site, address, stamp, started); }

  SyncLog& log_;
  const Shadow& shadow_;
  std::jmp_buf exit_{};
  Outcome outcome_ = Outcome::Finished;
};

Monitor::Monitor(const Launch& launch, std::shared_ptr<const KernelVariant> variant)
    : variant_(std::move(variant)), stamps_(launch.range, variant_->code), shadow_(launch, variant_->code, stamps_),
      log_(stamps_) {}

bool Monitor::suits(const compiler::KernelCode& code) const {
  const compiler::KernelCode& own = variant_->code;
  return code.concurrency.objects == own.concurrency.objects && code.concurrency.accesses == own.concurrency.accesses &&
         code.sites.size() == own.sites.size();
}

void Monitor::watch(compiler::ConcurrencyFrame*& frame, const std::function<void()>& runTiles) {
  Share share(*this, workers_++);
  frame = &share;
  const Share::Outcome outcome = share.run(runTiles);
  frame = nullptr;
  if (outcome == Share::Outcome::OutOfMemory)
    throw std::bad_alloc();

  const std::scoped_lock lock(mutex_);
  ended_ |= outcome == Share::Outcome::Stuck;
  for (const auto& [sites, race] : share.races.races())
    addRace(races_, sites, race);
  for (const auto& [site, fault] : share.copies.faults())
    addCopyFault(copyFaults_, site, fault);
  for (const auto& [site, hang] : share.waits.hangs())
    hangs_[site] = std::min(hangs_.try_emplace(site, hang).first->second, hang);
}

compiler::MemorySet Monitor::memoryOf(const FaultContext& context, std::uint32_t access) const {
  const compiler::ConcurrencyPlan& plan = variant_->code.concurrency;
  return context.memoriesNamed(variant_->code.objects[plan.objects[plan.accesses[access].object].object].name);
}

void Monitor::dropConsequences(const FaultContext& context, const Faults& faults) {
  const compiler::ConcurrencyPlan& plan = variant_->code.concurrency;
  // A lock that hangs guards nothing.
  if (plan.waits && std::ranges::any_of(hangs_, [](const auto& hang) { return !hang.second.isAcrossGroups; }))
    races_.clear();
  // Work-items that part at a barrier count epochs differently.
  if (hasDivergence(context, faults)) {
    copyFaults_.clear();
    std::erase_if(races_, [&](const auto& race) {
      const compiler::ShadowedAccess& write = plan.accesses[race.first.write];
      const compiler::ShadowedAccess& other = plan.accesses[race.first.other];
      return (write.followsMeeting || other.followsMeeting) &&
             (!race.second.crossesGroups || plan.synchronizes || (write.addressSources | other.addressSources) != 0);
    });
  }

  // A refused load gives all work-items the same index.
  compiler::MemorySet refused = 0;
  for (const auto& [index, failures] : faults.tests)
    if (const compiler::Site& site = context.site(index);
        site.kind <= compiler::Site::Kind::WildPointer && !site.writes)
      refused |= context.memoriesNamed(context.refusedObject(site, failures));
  // So may memory with a race in it, such as a counter that is not atomic.
  const auto addressSources = [&](const RaceSites& sites) {
    return plan.accesses[sites.write].addressSources | plan.accesses[sites.other].addressSources;
  };
  compiler::MemorySet raced = 0;
  compiler::MemorySet causes = 0;
  for (const auto& [sites, race] : races_)
    raced |= sites.sameValue ? 0 : memoryOf(context, sites.write);
  for (const auto& [sites, race] : races_)
    causes |= sites.sameValue || (addressSources(sites) & (raced | refused)) != 0 ? 0 : memoryOf(context, sites.write);

  const auto isExplained = [&](std::uint32_t index) {
    const compiler::ShadowedAccess& access = plan.accesses[index];
    return (access.inCopy && !copyFaults_.empty()) || hasUnsetAddress(context, faults, access.site);
  };
  std::erase_if(races_, [&](const auto& race) {
    return (addressSources(race.first) & (refused | causes)) != 0 || isExplained(race.first.write) ||
           isExplained(race.first.other);
  });
}

bool Monitor::sawRace() const {
  return std::ranges::any_of(races_, [](const auto& race) { return !race.first.sameValue; });
}

void Monitor::report(const FaultContext& context, const Faults& faults) {
  workers_ = 0;
  compiler::MemorySet& raced = context.dispatch.values.racedMemories;
  for (const auto& [sites, race] : races_)
    raced |= sites.sameValue ? 0 : memoryOf(context, sites.write) | memoryOf(context, sites.other);
  if ((raced & variant_->code.concurrency.decidingMemories) != 0)
    raced = compiler::allMemories;
  dropConsequences(context, faults);
  for (const auto& [site, fault] : std::exchange(copyFaults_, {}))
    context.submit(describeCopyFault(context, stamps_, site, fault));
  for (report::Finding& finding : describeRaces(context, stamps_, std::exchange(races_, {})))
    context.submit(std::move(finding));
  for (const auto& [site, hang] : std::exchange(hangs_, {}))
    context.submit(describeHang(context, stamps_, site, hang));
}

} // namespace clarify::runtime

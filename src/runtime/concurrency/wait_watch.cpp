#include "runtime/concurrency/wait_watch.hpp"

#include <fmt/core.h>

namespace clarify::runtime {

void WaitWatch::wait(std::uint32_t site, std::uint64_t address, std::uint64_t stamp, bool trustsGroupOrder) {
  const auto last = lastSignals_.find(address);
  if (last == lastSignals_.end() || (hangs_.contains(site) && !hangs_[site].isAcrossGroups))
    return;
  const Moment moment{stamp, stamps_.epochStart(stamp), stamps_.subEpochStart(stamp)};
  if (stamps_.distance(last->second, stamp) == Scope::Device) {
    if (trustsGroupOrder)
      hangs_.try_emplace(site, Hang{stamp, last->second, true});
  } else if (!stamps_.precedes(last->second, false, moment)) {
    hangs_[site] = {stamp, last->second};
  }
}

report::Finding describeHang(const FaultContext& context, const Stamps& stamps, std::uint32_t site, const Hang& hang) {
  const compiler::Site& loop = context.site(site);
  const std::string waiter = describe(stamps.workItem(hang.stamp));
  report::Finding finding = context.finding(
      Check::Hang, loop, "wait", waiter + (loop.accessBytes || hang.awaited ? " waits here" : " loops here"));
  finding.detail =
      hang.stuck ? "the launch was ended" : "it ended this time only because the work-items ran one after another";
  if (hang.awaited)
    finding.locations.front().label += " for " + describe(stamps.workItem(hang.awaited));
  if (hang.isAcrossGroups) {
    finding.severity = report::Severity::Warning;
    finding.message = "a work-item waits for another group, which need not have started";
    finding.advice = "groups may start in any order: split the kernel into two launches, or number the groups with an "
                     "atomic counter in place of get_group_id";
  } else if (hang.awaited) {
    finding.message =
        loop.writes ? "work-items of one group contend for a lock" : "a work-item waits for another of its group";
    finding.advice =
        "where a group runs in lock-step, the one that is waited for cannot go on until its neighbours leave "
        "the loop: use an atomic function or a barrier, or let only one work-item of each group take the lock";
  } else if (loop.accessBytes) {
    finding.message = "a work-item waits for a value that no running work-item will store";
    finding.advice = "work-items and groups that have not started need not start until this one ends: split the kernel "
                     "into two launches, or within a group use a barrier";
  } else {
    finding.message = "a loop never ends";
    finding.advice =
        "its condition always holds, or it comes back to the same values, or it searches past the end of an array";
  }
  return finding;
}

} // namespace clarify::runtime

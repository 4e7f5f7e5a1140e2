#include "runtime/launch/findings.hpp"
#include "support/volume.hpp"

#include <fmt/core.h>

namespace clarify::runtime {

bool hasDivergence(const FaultContext& context, const Faults& faults) {
  return !faults.barriers.empty() || std::ranges::any_of(faults.tests, [&](const auto& test) {
    return context.site(test.first).kind == compiler::Site::Kind::SubGroup;
  });
}

report::Finding describeSubGroupDivergence(const FaultContext& context, const compiler::Site& site,
                                           const SiteFailures& failures) {
  report::Finding finding = context.finding(Check::BarrierDivergence, site, failures, "barrier");
  finding.message = "only part of a sub-group reaches a sub-group function, or its arguments differ";
  finding.locations.front().label = fmt::format("{} of the sub-group's {} work-items make this call together",
                                                failures.detail - failures.value, failures.detail);
  finding.advice =
      "make the call outside the condition, with a neutral value in the idle work-items, and broadcast from "
      "one id; or use its sub_group_non_uniform_ form";
  return finding;
}

report::Finding describeDivergence(const FaultContext& context, const compiler::Site& site,
                                   const DivergentBarrier& barrier) {
  using Others = DivergentBarrier::Others;
  const Size3& size = context.dispatch.part.localSize;
  report::Finding finding =
      context.finding(Check::BarrierDivergence, site, "barrier",
                      fmt::format("{} of the group's {} work-items wait here together", barrier.arrived, volume(size)));
  finding.count = barrier.count;
  finding.message = "only part of a work-group reaches a barrier or group function, or its arguments differ";
  finding.advice = "every work-item of a group must reach each barrier, the same number of times: keep the barrier out "
                   "of conditions, loop bounds and early returns that depend on the work-item, and guard only the work";
  const char* instead = "goes another way, or gives it other arguments";
  if (barrier.others == Others::Finished) {
    instead = "has already returned";
  } else if (barrier.others == Others::Disagree) {
    instead = "reaches it in another iteration of a loop, or with other arguments";
  } else if (barrier.others == Others::AtAnotherBarrier) {
    instead = "waits at another barrier";
    const compiler::Site& other = context.site(barrier.otherSite);
    const bool sameLine = other.place.line == site.place.line && other.place.file == site.place.file;
    finding.locations.push_back(context.locate(sameLine && !other.callers.empty() ? other.callers.front() : other.place,
                                               "other barrier", "others wait here"));
  }
  finding.detail = fmt::format("first when {} {}", describe(barrier.first), instead);
  return finding;
}

} // namespace clarify::runtime

#include "runtime/launch/findings.hpp"

#include <fmt/core.h>

namespace clarify::runtime {

report::Finding describeDivergence(const FaultContext& context, const compiler::Site& site,
                                   const DivergentBarrier& barrier) {
  using Others = DivergentBarrier::Others;
  const Size3& size = context.dispatch.part.localSize;
  report::Finding finding = context.finding(
      Check::BarrierDivergence, site, "barrier",
      fmt::format("{} of the group's {} work-items wait here together", barrier.arrived, size[0] * size[1] * size[2]));
  finding.count = barrier.count;
  finding.message = "only part of a work-group reaches a barrier";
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

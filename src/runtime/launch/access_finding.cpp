// Accesses that are inside their object, but break its alignment, its access mode or a promise of `restrict`.
#include "runtime/launch/findings.hpp"

#include <fmt/core.h>

namespace clarify::runtime {

using compiler::Site;

report::Finding describeMisaligned(const FaultContext& context, const Site& site, const SiteFailures& failures) {
  report::Finding finding = context.finding(Check::MisalignedAccess, site, failures, "access");
  const std::string& object = context.dispatch.variant.code.objects[site.object].name;
  finding.message =
      fmt::format("{} through a pointer that is not aligned for its type", site.writes ? "write" : "read");
  finding.locations.front().label =
      object.empty() ? fmt::format("the address is {} bytes past a multiple of {}", failures.value, site.length)
                     : fmt::format("byte {} of `{}`, but the type needs a multiple of {}",
                                   static_cast<std::int64_t>(failures.detail), object, site.length);
  finding.advice =
      fmt::format("do not cast the pointer: {} on a pointer to the element type needs only that type's alignment",
                  site.writes ? "vstoren" : "vloadn");
  return finding;
}

report::Finding describeAccessMode(const FaultContext& context, const Site& site, const SiteFailures& failures) {
  report::Finding finding = context.finding(Check::AccessMode, site, failures, "access");
  const std::size_t parameter = failures.value - 1;
  const std::string& name = context.kernel().parameters[parameter].name;
  finding.message = fmt::format("{} buffer `{}`", site.writes ? "write to read-only" : "read of write-only", name);
  finding.locations.front().label =
      fmt::format("`{}` was created with {}", name, site.writes ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY");
  finding.advice = "these flags say what kernels may do, not the host: create it with CL_MEM_READ_WRITE";
  finding.locations.push_back(
      {.role = "created", .callSite = std::get<MemoryArgument>(context.dispatch.launch.arguments[parameter]).created});
  return finding;
}

report::Finding describeRestrict(const FaultContext& context, const Site& site, const SiteFailures& failures) {
  report::Finding finding = context.finding(Check::Aliasing, site, failures, "access");
  const compiler::Parameter& own = context.kernel().parameters[site.object];
  const compiler::Parameter& other = context.kernel().parameters[failures.detail];
  // Working in place seldom goes wrong unless what was written is read again.
  if (site.writes)
    finding.severity = report::Severity::Warning;
  const auto [first, second] = std::minmax(own.name, other.name);
  finding.message = fmt::format("`{}` and `{}` reach the same bytes, in spite of `restrict`", first, second);
  finding.locations.front().label = site.writes ? fmt::format("writes what is also accessed through `{}`", other.name)
                                                : fmt::format("reads what is written through `{}`", other.name);
  finding.advice = fmt::format(
      "give the two arguments separate memory, or remove `restrict` from {}",
      own.isRestrict && other.isRestrict ? "both" : fmt::format("`{}`", own.isRestrict ? own.name : other.name));
  return finding;
}

} // namespace clarify::runtime

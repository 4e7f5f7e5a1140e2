#include "runtime/launch/findings.hpp"

#include "report/diversion.hpp"
#include "report/reporter.hpp"
#include "report/source.hpp"
#include "runtime/concurrency/monitor.hpp"

#include <fmt/core.h>

namespace clarify::runtime {
namespace {

constexpr std::size_t mostCallers = 4;
constexpr std::size_t mostRelatedPlaces = 8;
constexpr unsigned mostLinesApart = 3;

/// Nothing for a failure that is no fault, or is reported in another way.
std::optional<report::Finding> describeTest(const FaultContext& context, std::uint32_t index, const Faults& faults) {
  using enum compiler::Site::Kind;
  const compiler::Site& site = context.site(index);
  const SiteFailures& failures = faults.tests.at(index);
  switch (site.kind) {
  case ObjectBounds:
  case ArrayIndex:
  case Dangling:
  case WildPointer: return describeOutOfBounds(context, site, failures);
  case SubGroup: return describeSubGroupDivergence(context, site, failures);
  case SignedOverflow:
  case Division:
  case Conversion:
  case Domain:
  case NonFinite: return describeArithmetic(context, index, faults);
  case Misaligned: return describeMisaligned(context, site, failures);
  case AccessMode: return describeAccessMode(context, site, failures);
  case Restrict: return describeRestrict(context, site, failures);
  case ImageType:
  case ImageSampler:
  case ImageBounds:
  case ImageAlias: return describeImageFault(context, site, failures);
  case Printf: return describePrintf(context, site, failures);
  default: return std::nullopt;
  }
}

/// Whether the failures at a site may be nothing but the result of those at another: arithmetic on the zero of a
/// refused load, or a stray address that is uninitialised.
bool isConsequence(const FaultContext& context, const compiler::Site& site, const SiteFailures& failures,
                   const Faults& faults) {
  using enum compiler::Site::Kind;
  const auto isBounds = [](const compiler::Site& test) { return test.kind <= WildPointer; };
  return std::ranges::any_of(faults.tests, [&](const auto& entry) {
    const compiler::Site& cause = context.site(entry.first);
    const SiteFailures& causing = entry.second;
    if (site.kind >= SignedOverflow && site.kind <= NonFinite)
      return isBounds(cause) && !cause.writes && causing.first.rank() == failures.first.rank() &&
             (site.kind != SignedOverflow || site.place.line > cause.place.line);
    return (isBounds(site) || site.kind == Misaligned) && cause.kind == UnsetAddress &&
           cause.place.line == site.place.line && causing.count >= failures.count;
  });
}

/// Whether `later` is at most a few lines from a place that `earlier` quotes.
bool isNear(const report::Finding& later, const report::Finding& earlier) {
  const report::Location& place = later.locations.front();
  return std::ranges::any_of(earlier.locations, [&](const report::Location& quoted) {
    return quoted.role != "called" && quoted.file == place.file &&
           std::max(quoted.line, place.line) - std::min(quoted.line, place.line) <= mostLinesApart;
  });
}

/// Tests that fail equally often and first in the same work-item have one cause, such as a missing `if (i < n)`. So has
/// a fault of the arguments, however many accesses show it; the neighbouring accesses of a stencil
/// that leave one array at one end; and the overflows of one stretch of a hash.
bool haveOneCause(const report::Finding& a, const report::Finding& b) {
  if (a.check != b.check)
    return false;
  const bool inStep = a.count == b.count && a.detail == b.detail;
  switch (a.check) {
  case Check::OutOfBounds:
    return inStep || (blamesSize(a) && a.advice == b.advice) || (a.message == b.message && isNear(a, b));
  case Check::UndefinedArithmetic:
    return (inStep && a.message == b.message) ||
           (std::max(a.severity, b.severity) == report::Severity::Warning && isNear(a, b));
  case Check::MisalignedAccess: return inStep;
  case Check::AccessMode:
  case Check::Aliasing:
  case Check::BarrierDivergence: return a.message == b.message;
  default: return inStep && a.message == b.message;
  }
}

/// Of two tests at one place in the source, the first is enough.
std::vector<report::Finding> describeTests(const FaultContext& context, const Faults& faults) {
  std::vector<report::Finding> findings;
  std::vector<std::pair<Check, compiler::SourcePlace>> quoted;
  for (const auto& [site, failures] : faults.tests) {
    std::optional<report::Finding> described = describeTest(context, site, faults);
    if (!described || !report::enabledChecks().has(described->check) ||
        isConsequence(context, context.site(site), failures, faults))
      continue;
    report::Finding& finding = *described;
    if (report::Diversion* replay = report::Diversion::current())
      replay->wroteOutOfBounds |= finding.check == Check::OutOfBounds && context.site(site).writes;
    report::Location& place = finding.locations.front();
    const std::pair key(finding.check, context.site(site).place);
    if (std::ranges::count(quoted, key) > 0)
      continue;
    quoted.push_back(key);
    const auto cause =
        std::ranges::find_if(findings, [&](const report::Finding& other) { return haveOneCause(finding, other); });
    if (cause == findings.end()) {
      findings.push_back(std::move(finding));
      continue;
    }
    cause->severity = std::max(cause->severity, finding.severity);
    if (!quotesLineOf(*cause, place)) {
      place.role = "also";
      cause->locations.push_back(std::move(place));
    }
  }
  for (report::Finding& finding : findings)
    std::erase_if(finding.locations, [related = 0U](const report::Location& place) mutable {
      return place.role == "also" && ++related > mostRelatedPlaces;
    });
  return findings;
}

} // namespace

report::Location locate(const compiler::Module& module, unsigned programNumber, const compiler::SourcePlace& place,
                        std::string role, std::string label) {
  const auto source = std::ranges::find(module.sources, place.file, &compiler::SourceFile::name);
  report::Location location{.role = std::move(role),
                            .file = place.file == compiler::mainSourceName ? fmt::format("<program {}>", programNumber)
                                                                           : place.file,
                            .line = place.line,
                            .column = place.column,
                            .label = std::move(label)};
  if (source != module.sources.end())
    report::quote(source->text, location);
  return location;
}

compiler::MemorySet FaultContext::memoriesNamed(std::string_view name) const {
  const compiler::KernelCode& code = dispatch.variant.code;
  compiler::MemorySet set = name.empty() ? compiler::allMemories : 0;
  for (std::size_t index = 0; index < code.concurrency.memories.size(); ++index)
    set |= code.objects[code.concurrency.memories[index]].name == name ? compiler::memoryAt(index) : 0;
  return set;
}

std::string_view FaultContext::refusedObject(const compiler::Site& site, const SiteFailures& failures) const {
  using enum compiler::Site::Kind;
  const std::uint64_t object = site.kind == ArrayIndex ? site.object : site.kind == WildPointer ? 0 : failures.detail;
  return dispatch.variant.code.objects[object].name;
}

report::Finding FaultContext::finding(Check check, const compiler::Site& site, std::string role,
                                      std::string label) const {
  report::Finding finding{.check = check, .blame = report::Blame::Kernel, .kernel = kernel().name};
  finding.locations.push_back(locate(site.place, std::move(role), std::move(label)));
  for (std::size_t i = 0; i < std::min(site.callers.size(), mostCallers); ++i)
    finding.locations.push_back(locate(site.callers[i], "called"));
  return finding;
}

report::Finding FaultContext::finding(Check check, const compiler::Site& site, const SiteFailures& failures,
                                      std::string role) const {
  report::Finding result = finding(check, site, std::move(role), "");
  result.count = failures.count;
  result.detail = "first in " + describe(failures.first);
  return result;
}

void FaultContext::submit(report::Finding finding) const {
  finding.locations.push_back({.role = "launched", .callSite = dispatch.launch.callSite});
  if (finding.severity == report::Severity::Error)
    dispatch.values.found.add(finding.check);
  report::submit(std::move(finding));
}

std::string describe(const WorkItem& item) {
  return fmt::format("work-item ({},{},{}) of group ({},{},{})", item.local[0], item.local[1], item.local[2],
                     item.group[0], item.group[1], item.group[2]);
}

void reportFaults(const FaultContext& context, const Faults& faults) {
  // A race feeds the kernel wrong values, so their overflowing says nothing new.
  const bool raced = context.dispatch.monitor && context.dispatch.monitor->sawRace();
  for (report::Finding& finding : describeTests(context, faults))
    if (!raced || finding.check != Check::UndefinedArithmetic || finding.severity == report::Severity::Error)
      context.submit(std::move(finding));
  for (const auto& [site, barrier] : faults.barriers)
    context.submit(describeDivergence(context, context.site(site), barrier));
}

} // namespace clarify::runtime

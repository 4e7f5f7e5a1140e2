#include "runtime/launch/findings.hpp"

#include "report/reporter.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace clarify::runtime {
namespace {

constexpr std::size_t mostCallers = 4;
constexpr std::ptrdiff_t mostRelatedPlaces = 5;

std::string lineOf(std::string_view text, unsigned line) {
  for (; line > 1 && !text.empty(); --line)
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  return std::string(text.substr(0, text.find_first_of("\r\n")));
}

bool samePlace(const report::Location& a, const report::Location& b) {
  return a.file == b.file && a.line == b.line && a.column == b.column;
}

report::Finding describeTest(const FaultContext& context, const compiler::Site& site, const SiteFailures& failures) {
  using enum compiler::Site::Kind;
  switch (site.kind) {
  case ObjectBounds:
  case ArrayIndex:
  case WildPointer: return describeOutOfBounds(context, site, failures);
  case Barrier: break;
  }
  throw std::logic_error("a site without a test has failed one");
}

/// Tests of one check that fail equally often and first in the same work-item have one cause, such as a missing
/// `if (i < n)`. So have two tests of one access.
std::vector<report::Finding> describeTests(const FaultContext& context, const Faults& faults) {
  std::vector<report::Finding> findings;
  for (const auto& [site, failures] : faults.tests) {
    report::Finding finding = describeTest(context, context.site(site), failures);
    report::Location& place = finding.locations.front();
    const auto quotesPlace = [&](const report::Finding& other) {
      return other.check == finding.check &&
             std::ranges::any_of(other.locations, [&](const report::Location& quoted) { return samePlace(quoted, place); });
    };
    if (std::ranges::any_of(findings, quotesPlace))
      continue;
    const auto cause = std::ranges::find_if(findings, [&](const report::Finding& other) {
      return other.check == finding.check && other.severity == finding.severity && other.count == finding.count &&
             other.detail == finding.detail;
    });
    if (cause == findings.end()) {
      findings.push_back(std::move(finding));
    } else if (std::ranges::count(cause->locations, "also", &report::Location::role) < mostRelatedPlaces) {
      place.role = "also";
      cause->locations.push_back(std::move(place));
    }
  }
  return findings;
}

} // namespace

report::Location FaultContext::locate(const compiler::SourcePlace& place, std::string role, std::string label) const {
  const auto source = std::ranges::find(module.sources, place.file, &compiler::SourceFile::name);
  return {.role = std::move(role),
          .file = place.file == compiler::mainSourceName ? fmt::format("<program {}>", programNumber) : place.file,
          .line = place.line,
          .column = place.column,
          .text = source == module.sources.end() ? "" : lineOf(source->text, place.line),
          .label = std::move(label)};
}

report::Finding FaultContext::finding(Check check, const compiler::Site& site, std::string role, std::string label) const {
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
  report::submit(std::move(finding));
}

std::string describe(const WorkItem& item) {
  return fmt::format("work-item ({},{},{}) of group ({},{},{})", item.local[0], item.local[1], item.local[2],
                     item.group[0], item.group[1], item.group[2]);
}

void reportFaults(const FaultContext& context, const Faults& faults) {
  for (report::Finding& finding : describeTests(context, faults))
    context.submit(std::move(finding));
  for (const auto& [site, barrier] : faults.barriers)
    context.submit(describeDivergence(context, context.site(site), barrier));
}

} // namespace clarify::runtime

#include "runtime/launch/findings.hpp"

#include "report/reporter.hpp"

#include <fmt/core.h>

namespace clarify::runtime {
namespace {

constexpr std::size_t mostCallers = 4;
constexpr std::size_t mostRelatedAccesses = 5;

std::string lineOf(std::string_view text, unsigned line) {
  for (; line > 1 && !text.empty(); --line)
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  return std::string(text.substr(0, text.find_first_of("\r\n")));
}

bool samePlace(const report::Location& a, const report::Location& b) {
  return a.file == b.file && a.line == b.line && a.column == b.column;
}

/// Tests that fail equally often and first in the same work-item have one cause, such as a missing `if (i < n)`. So
/// have two tests of one access.
std::vector<report::Finding> describeTests(const FaultContext& context, const Faults& faults) {
  std::vector<report::Finding> findings;
  std::vector<const SiteFailures*> causes;
  for (const auto& [site, failures] : faults.tests) {
    report::Finding finding = describeOutOfBounds(context, context.site(site), failures);
    report::Location& access = finding.locations.front();
    const auto quotes = [&](const report::Finding& other) {
      return std::ranges::any_of(other.locations, [&](const report::Location& place) { return samePlace(place, access); });
    };
    const auto cause = std::ranges::find_if(causes, [&](const SiteFailures* other) {
      return other->count == failures.count && other->first.rank() == failures.first.rank();
    });
    if (std::ranges::any_of(findings, quotes))
      continue;
    if (cause == causes.end()) {
      findings.push_back(std::move(finding));
      causes.push_back(&failures);
      continue;
    }
    std::vector<report::Location>& places = findings[cause - causes.begin()].locations;
    if (static_cast<std::size_t>(std::ranges::count(places, "also", &report::Location::role)) < mostRelatedAccesses) {
      access.role = "also";
      places.push_back(std::move(access));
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

std::string describe(const WorkItem& item) {
  return fmt::format("work-item ({},{},{}) of group ({},{},{})", item.local[0], item.local[1], item.local[2],
                     item.group[0], item.group[1], item.group[2]);
}

void reportFaults(const FaultContext& context, const Faults& faults) {
  std::vector<report::Finding> findings = describeTests(context, faults);
  for (const auto& [site, barrier] : faults.barriers)
    findings.push_back(describeDivergence(context, context.site(site), barrier));
  for (report::Finding& finding : findings) {
    finding.locations.push_back({.role = "launched", .callSite = context.dispatch.launch.callSite});
    report::submit(std::move(finding));
  }
}

} // namespace clarify::runtime

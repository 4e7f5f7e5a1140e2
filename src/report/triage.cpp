#include "report/triage.hpp"

#include <algorithm>
#include <utility>

namespace clarify::report {

Triage::Triage(const Settings& settings) {
  if (!settings.suppressionsPath.empty())
    rules_ = readSuppressions(settings.suppressionsPath);
}

void Triage::apply(Report& report) {
  for (const Suppression& rule : rules_)
    report.unusedSuppressions.push_back(rule.name);
  std::set<std::string> used;
  for (Finding& finding : std::exchange(report.findings, {})) {
    origins_.complete(finding);
    std::vector<std::string> names;
    if (std::optional<std::string> comment = ignoreCommentFor(finding))
      names.push_back(*comment);
    for (const Suppression& rule : rules_)
      if (rule.matches(finding))
        names.push_back(rule.name);
    used.insert(names.begin(), names.end());
    if (names.empty())
      report.findings.push_back(std::move(finding));
    else
      report.suppressed.push_back({std::move(finding), names.front()});
  }
  for (const Suppressed& suppressed : report.suppressed)
    used.insert(suppressed.by);
  // Inserting drops the second mention of an unused one too.
  std::erase_if(report.unusedSuppressions, [&](const std::string& name) { return !used.insert(name).second; });
}

std::optional<int> failureStatus(const Report& report, const Settings& settings) {
  constexpr int errorFoundStatus = 66;
  bool fails =
      report.count(Severity::Error) != 0 || (settings.warningsAsErrors && report.count(Severity::Warning) != 0);
  return fails ? std::optional(settings.errorExitCode.value_or(errorFoundStatus)) : std::nullopt;
}

} // namespace clarify::report

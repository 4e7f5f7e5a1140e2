#include "watch/complaint.hpp"

#include "report/reporter.hpp"

namespace clarify::watch {

bool isOn(Check check) {
  static const CheckSet checks = report::enabledChecks();
  return checks.has(check);
}

report::Location at(const char* role, CallSite site, std::string label) {
  return {.role = role, .label = std::move(label), .callSite = site};
}

void complain(report::Finding finding) {
  if (isOn(finding.check))
    report::submit(std::move(finding));
}

} // namespace clarify::watch

#pragma once

#include "report/finding.hpp"

/// What the checks share in making findings.
namespace clarify::watch {

using report::CallSite;
using report::Severity;

bool isOn(Check check);

/// A place in the host program.
report::Location at(const char* role, CallSite site, std::string label = {});

/// Submits the finding if its check is on.
void complain(report::Finding finding);

} // namespace clarify::watch

#pragma once

#include "report/origin_finder.hpp"
#include "report/report.hpp"
#include "report/settings.hpp"
#include "report/suppressions.hpp"

namespace clarify::report {

/// What stands between the findings and their readers: the search for the user's files, and the suppressions.
class Triage {
public:
  Triage() = default;
  /// Throws std::runtime_error if the suppressions cannot be read.
  explicit Triage(const Settings& settings);

  void apply(Report& report);

private:
  std::vector<Suppression> rules_;
  OriginFinder origins_;
};

/// The status that the findings call for, if they are to fail the run.
std::optional<int> failureStatus(const Report& report, const Settings& settings);

} // namespace clarify::report

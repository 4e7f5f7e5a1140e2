#pragma once

#include "report/report.hpp"
#include "report/settings.hpp"

#include <set>

namespace clarify::report {

/// `text` with everything that a terminal would act on, and every byte that is not UTF-8, replaced by a visible escape.
std::string printable(std::string_view text);

std::string formatFinding(const Finding& finding, bool color);
std::string formatClosingLine(const Report& report, const Settings& settings, bool color);

/// Writes to stderr, past the C library's buffer and lock.
void printToStderr(std::string_view text);

/// Writes "clarify: SENTENCE" as a line of printable text to stderr.
void say(std::string_view sentence);

/// Prints the findings of a run that is still going on, each only once.
class FindingPrinter {
public:
  /// Notes wait for the `last` time, since they may yet become errors.
  void printNew(const Report& report, const Settings& settings, bool last);

private:
  std::set<std::pair<std::string, Severity>> printed_;
};

} // namespace clarify::report

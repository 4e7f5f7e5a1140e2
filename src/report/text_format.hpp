#pragma once

#include "report/expression_span.hpp"
#include "report/report.hpp"
#include "report/settings.hpp"

#include <set>

namespace clarify::report {

/// `text` with everything that a terminal would act on, and every byte that is not UTF-8, replaced by a visible escape.
std::string printable(std::string_view text);

std::size_t countCharacters(std::string_view utf8);

// The wording that all formats share. It is not yet `printable`.

/// "1 error", "2 errors"
std::string counted(std::uint64_t count, std::string_view noun, std::string_view pluralEnding = "s");
/// As `markedLine`, but of a very long line only the part around the mark.
std::pair<std::string_view, Span> shownLine(const Location& location);
/// "7 times; first in work-item (4,0,0) of group (0,0,0)"
std::string describeOccurrences(const Finding& finding);
/// "argument 2 `out`: 4 of 64 float elements differ: the first 4 elements"
std::string describeDifference(const Difference& difference);
/// "1 launch checked, 1 error"
std::string describeCounts(const Report& report, const Settings& settings);
/// "The fault is in the kernel."
std::string describeVerdict(const Report& report, const Settings& settings);
/// What was not checked, and which suppressions were not used.
std::vector<std::string> closingRemarks(const Report& report);

std::string formatFinding(const Finding& finding, bool color);
/// The closing remarks, and the line with the verdict.
std::string formatClosingLine(const Report& report, const Settings& settings, bool color,
                              std::string_view whyUnchecked = "the program never made a context.");

/// Writes to stderr, past the C library's buffer and lock.
void printToStderr(std::string_view text);

/// Writes "clarify: SENTENCE" as a line of printable text to stderr.
void say(std::string_view sentence);

/// Prints the findings of a run that is still going on, each only once.
class FindingPrinter {
public:
  /// Notes wait for the `last` time, since they may yet become errors. True if any was new.
  bool printNew(const Report& report, const Settings& settings, bool last);

private:
  std::set<std::pair<std::string, Severity>> printed_;
};

} // namespace clarify::report

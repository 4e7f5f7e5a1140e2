#pragma once

#include "report/finding.hpp"

#include <optional>
#include <span>

/// Findings that the user has accepted: in a file of rules, or by a comment in the source. See docs/ci.md.
namespace clarify::report {

/// One line of a file of suppressions. The texts are shell patterns; what is empty or 0 matches all.
struct Suppression {
  std::string name; ///< "clarify.supp:3"
  std::string check;
  std::string kernel;
  std::string file;
  std::string function;
  unsigned line = 0;

  bool matches(const Finding& finding) const;
};

/// `path` names the text in messages. Throws std::runtime_error with the line and the cause.
std::vector<Suppression> parseSuppressions(std::string_view text, const std::string& path);
/// Throws std::runtime_error.
std::vector<Suppression> readSuppressions(const std::string& path);

/// The line that suppresses this finding and as little else as it can.
std::string spellSuppression(const Finding& finding);

/// Appends a line for each error and warning that the file does not cover yet, and returns their number. Several
/// processes may do so at once. Throws std::runtime_error.
std::size_t appendSuppressions(std::span<const Finding> findings, const std::string& path);

/// Tells the report of the `clarify: ignore` comments in a kernel's source, so that it can name those that are unused.
void submitIgnoreComments(std::string_view text);

/// The line above the location, if it is nothing but such a comment.
std::string_view commentAbove(const Location& location);

/// The name of the comment that suppresses the finding: on one of its lines, or alone on the line above.
std::optional<std::string> ignoreCommentFor(const Finding& finding);

} // namespace clarify::report

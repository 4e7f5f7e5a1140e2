#pragma once

#include "report/expression_span.hpp"
#include "report/finding.hpp"

#include <optional>

namespace clarify::report {

/// What is known of the text around a location.
struct Source {
  std::string before; ///< The few lines before, each with its line break.
  std::string after;  ///< The few lines after, likewise.
  /// Where the line stands in the user's files, if it came to the compiler as a string.
  std::optional<Location> origin;
};

/// Fills in the location's `text` and `source` from the whole text of its file.
void quote(std::string_view wholeText, Location& location);

/// The origin, or else the location itself.
const Location& inUsersFile(const Location& location);
const Location& inUsersFile(Location&& location) = delete;

/// The line without the space at its end, and the part of it that the location means.
std::pair<std::string_view, Span> markedLine(const Location& location);

/// Relative to the current folder, if it lies in that.
std::string shortPath(const std::string& path);

/// "main.c:31", or without a line "main in ./app". It is not yet `printable`.
std::string describePlace(const Location& location, bool withColumn = false);

} // namespace clarify::report

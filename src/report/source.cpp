#include "report/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace clarify::report {
namespace {

constexpr unsigned contextLines = 8;
constexpr std::size_t mostContextBytes = 2000;

/// Removes the first line from `text`, and returns it with its line break.
std::string_view takeLine(std::string_view& text) {
  std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
  text.remove_prefix(line.size());
  return line;
}

} // namespace

void quote(std::string_view wholeText, Location& location) {
  Source source;
  for (unsigned number = 1; !wholeText.empty() && number <= location.line + contextLines; ++number) {
    std::string_view line = takeLine(wholeText);
    if (number == location.line) {
      location.text = line.substr(0, line.find_first_of("\r\n"));
    } else if (number > location.line) {
      if (source.after.size() + line.size() > mostContextBytes)
        break;
      source.after += line;
    } else if (number + contextLines >= location.line) {
      source.before += line;
      if (source.before.size() > mostContextBytes)
        source.before.clear();
    }
  }
  if (!location.text.empty())
    location.source = std::make_shared<Source>(std::move(source));
}

const Location& inUsersFile(const Location& location) {
  return location.source && location.source->origin ? *location.source->origin : location;
}

std::pair<std::string_view, Span> markedLine(const Location& location) {
  std::string_view line = location.text;
  line = line.substr(0, line.find_last_not_of(" \t\r\n") + 1);
  if (location.column != 0 && location.column <= line.size())
    return {line, expressionAround(line, location.column - 1)};
  return {line, {std::min(line.find_first_not_of(" \t"), line.size()), line.size()}};
}

std::string shortPath(const std::string& path) {
  std::error_code ignored;
  std::string folder = std::filesystem::current_path(ignored).string() + '/';
  return folder.size() > 1 && path.starts_with(folder) ? path.substr(folder.size()) : path;
}

std::string describePlace(const Location& location, bool withColumn) {
  std::string file = shortPath(location.file);
  if (location.line == 0)
    return location.function.empty() ? file : fmt::format("{} in {}", location.function, file);
  std::string place = fmt::format("{}:{}", file, location.line);
  return withColumn && location.column != 0 ? fmt::format("{}:{}", place, location.column) : place;
}

} // namespace clarify::report

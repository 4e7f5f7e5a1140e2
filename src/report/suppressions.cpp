#include "report/suppressions.hpp"

#include "report/check_names.hpp"
#include "report/option_values.hpp"
#include "report/reporter.hpp"
#include "report/source.hpp"
#include "report/source_files.hpp"
#include "report/text_format.hpp"

#include <fmt/core.h>

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace clarify::report {
namespace {

constexpr std::string_view versionLine = "version 1";
constexpr std::string_view commentMark = "clarify: ignore";

bool fits(const std::string& pattern, const std::string& text) {
  return pattern.empty() || fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

/// A file's pattern may leave out leading folders, so that it holds wherever the project is checked out.
bool fitsPlace(const Suppression& rule, const Location& place) {
  return (rule.line == 0 || rule.line == place.line) && fits(rule.function, place.function) &&
         (fits(rule.file, place.file) || fits("*/" + rule.file, place.file));
}

void requireCheck(const std::string& pattern) {
  for (Check check : allChecks())
    if (fits(pattern, std::string(checkName(check))))
      return;
  throw std::invalid_argument(fmt::format("there is no check called `{}`", pattern));
}

void readCondition(std::istream& words, Suppression& rule) {
  std::string key;
  std::string value;
  std::getline(words, key, '=');
  if (!(words >> std::noskipws >> std::quoted(value)) || value.empty())
    throw std::invalid_argument(fmt::format("`{}` is not like kernel=NAME, with any quotes closed", key));
  if (key == "line")
    rule.line = parseNumber(value, 1, UINT32_MAX);
  else if (key == "kernel" || key == "file" || key == "function")
    (key == "kernel" ? rule.kernel : key == "file" ? rule.file : rule.function) = value;
  else
    throw std::invalid_argument(fmt::format("`{}` is not kernel, file, function or line", key));
}

/// Nothing for a line that holds no rule.
std::optional<Suppression> parseLine(const std::string& line) {
  std::istringstream words(line);
  auto atEnd = [&] { return (words >> std::ws).eof() || words.peek() == '#'; };
  Suppression rule;
  if (atEnd() || !(words >> rule.check))
    return std::nullopt;
  if (rule.check == "version") {
    if (std::string number; !(words >> number) || number != "1")
      throw std::invalid_argument(fmt::format("this release reads `{}` only", versionLine));
    return std::nullopt;
  }
  requireCheck(rule.check);
  while (!atEnd())
    readCondition(words, rule);
  return rule;
}

/// A condition whose pattern matches `text` literally; nothing for no text.
std::string spellCondition(std::string_view key, std::string_view text) {
  std::string pattern;
  for (char character : text) {
    if (static_cast<unsigned char>(character) < ' ')
      pattern += '?';
    else if (std::string_view("*?[\\").find(character) != std::string_view::npos)
      pattern += {'\\', character};
    else
      pattern += character;
  }
  std::ostringstream quoted;
  quoted << std::quoted(pattern);
  return text.empty()
             ? ""
             : fmt::format(" {}={}", key, pattern.find_first_of(" \"") == pattern.npos ? pattern : quoted.str());
}

bool ignores(std::string_view line, Check check) {
  std::size_t mark = line.find(commentMark);
  if (mark == line.npos)
    return false;
  std::string_view list = line.substr(mark + commentMark.size());
  list = list.substr(0, list.find_first_not_of("abcdefghijklmnopqrstuvwxyz-, \t"));
  // Each item's first word is a check; a reason may follow the last.
  for (const std::string& item : splitAt(',', list)) {
    std::istringstream words(item);
    std::string word;
    if (words >> word && word == checkName(check))
      return true;
    if (words >> word)
      break;
  }
  return false;
}

/// It names no file, since one source may be the first program of one process and the second of another.
std::string nameOfComment(std::string_view line, unsigned number) {
  line = line.substr(0, line.find_last_not_of(" \t\r*/") + 1);
  return fmt::format("the comment `{}` on line {}", line.substr(line.find(commentMark)), number);
}

} // namespace

bool Suppression::matches(const Finding& finding) const {
  if (!fits(check, std::string(checkName(finding.check))) || !fits(kernel, finding.kernel))
    return false;
  return (file.empty() && function.empty() && line == 0) ||
         std::ranges::any_of(finding.locations, [&](const Location& place) {
           return fitsPlace(*this, place) || fitsPlace(*this, inUsersFile(place));
         });
}

std::vector<Suppression> parseSuppressions(std::string_view text, const std::string& path) {
  if (text.find('\0') != text.npos)
    throw std::runtime_error(fmt::format("{} holds null bytes; if it is UTF-16, save it as UTF-8", path));
  std::vector<Suppression> rules;
  bool hasOnlyReturns = text.find('\n') == text.npos;
  for (unsigned number = 1; const std::string& line : splitAt(hasOnlyReturns ? '\r' : '\n', text)) {
    std::string name = fmt::format("{}:{}", path, number++);
    try {
      if (std::optional<Suppression> rule = parseLine(line))
        rules.emplace_back(std::move(*rule)).name = name;
    } catch (const std::invalid_argument& error) {
      throw std::runtime_error(fmt::format("{}: {}", name, error.what()));
    }
  }
  return rules;
}

std::vector<Suppression> readSuppressions(const std::string& path) {
  std::optional<std::string> text = readSourceFile(path);
  if (!text)
    throw std::runtime_error(fmt::format("cannot read the suppressions {}: {}", path,
                                         access(path.c_str(), R_OK) != 0 ? std::generic_category().message(errno)
                                                                         : "it is no regular file of at most 16 MiB"));
  return parseSuppressions(*text, shortPath(path));
}

std::string spellSuppression(const Finding& finding) {
  std::string line = std::string(checkName(finding.check)) + spellCondition("kernel", finding.kernel);
  if (finding.locations.empty())
    return line;
  const Location& place = inUsersFile(finding.locations.front());
  std::filesystem::path file = shortPath(place.file);
  // A program's number depends on what else the process has built.
  line += place.file.starts_with("<program ")
              ? " file=<program*>"
              : spellCondition("file", (file.is_absolute() ? file.filename() : file).string());
  return line + (place.line != 0 ? fmt::format(" line={}", place.line) : spellCondition("function", place.function));
}

std::size_t appendSuppressions(std::span<const Finding> findings, const std::string& path) {
  auto fail = [&] { throw std::system_error(errno, std::generic_category(), "cannot write the suppressions " + path); };
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "ae"), std::fclose);
  if (!file)
    fail();
  flock(fileno(file.get()), LOCK_EX);
  std::vector<Suppression> rules = readSuppressions(path);
  std::string old = readSourceFile(path).value_or("");
  std::string text = old.empty() ? fmt::format("{}\n", versionLine) : old.ends_with('\n') ? "" : "\n";
  std::size_t formerRules = rules.size();
  for (const Finding& finding : findings) {
    if (finding.severity == Severity::Note ||
        std::ranges::any_of(rules, [&](const Suppression& rule) { return rule.matches(finding); }))
      continue;
    std::string line = spellSuppression(finding);
    text += fmt::format("\n# {}\n{}\n", printable(headlineOf(finding)), line);
    rules.push_back(parseSuppressions(line, path).at(0));
  }
  const int descriptor = fileno(file.get());
  const off_t formerBytes = lseek(descriptor, 0, SEEK_END);
  errno = ENOSPC; // A short write sets none.
  if (write(descriptor, text.data(), text.size()) != std::ssize(text)) {
    // The start of a rule would suppress more than all of it.
    std::ignore = ftruncate(descriptor, formerBytes);
    fail();
  }
  return rules.size() - formerRules;
}

void submitIgnoreComments(std::string_view text) {
  if (text.find(commentMark) == text.npos)
    return;
  for (unsigned number = 1; const std::string& line : splitAt('\n', text)) {
    if (line.find(commentMark) != line.npos)
      submitEntry({.ignoreComment = nameOfComment(line, number)});
    ++number;
  }
}

std::string_view commentAbove(const Location& location) {
  std::string_view lines = location.source ? std::string_view(location.source->before) : "";
  lines.remove_suffix(lines.empty() ? 0 : 1);
  std::string_view line = lines.substr(lines.rfind('\n') + 1);
  line = line.substr(0, line.find('\r'));
  return line.find_first_not_of(" \t/*#") == line.find(commentMark) ? line : "";
}

std::optional<std::string> ignoreCommentFor(const Finding& finding) {
  for (const Location& place : finding.locations) {
    if (ignores(place.text, finding.check))
      return nameOfComment(place.text, place.line);
    if (std::string_view above = commentAbove(place); ignores(above, finding.check))
      return nameOfComment(above, place.line - 1);
  }
  return std::nullopt;
}

} // namespace clarify::report

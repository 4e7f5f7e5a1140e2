#include "report/text_format.hpp"

#include "report/debugger_hook.hpp"
#include "report/rank.hpp"
#include "report/source.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <utility>

namespace clarify::report {
namespace {

constexpr std::size_t maxLineBytes = 200;
constexpr std::size_t maxMessageLines = 24;
constexpr std::size_t maxRemarks = 10;

constexpr std::string_view bold = "1";
constexpr std::string_view red = "1;31";
constexpr std::string_view green = "1;32";
constexpr std::string_view yellow = "1;33";
constexpr std::string_view blue = "1;34";
constexpr std::string_view cyan = "1;36";

std::string paint(bool color, std::string_view style, std::string_view text) {
  return color ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : std::string(text);
}

bool isContinuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

/// The length of the character that starts `text`, or 0 if it is malformed or a control character.
std::size_t printableLength(std::string_view text) {
  auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80)
    return lead >= ' ' && lead != 0x7F ? 1 : 0;
  std::size_t length = std::countl_one(lead);
  if (lead < 0xC2 || lead > 0xF4 || length > text.size() ||
      !std::all_of(text.begin() + 1, text.begin() + length, isContinuation))
    return 0;
  // These reorder the text that follows them.
  std::string_view character = text.substr(0, length);
  if ((character >= "\xE2\x80\xAA" && character <= "\xE2\x80\xAE") ||
      (character >= "\xE2\x81\xA6" && character <= "\xE2\x81\xA9"))
    return 0;
  return lead == 0xC2 && static_cast<unsigned char>(text[1]) < 0xA0 ? 0 : length;
}

std::size_t displayWidth(std::string_view text) { return countCharacters(printable(text)); }

std::string showPlace(const Location& location, bool withColumn) {
  return printable(describePlace(location, withColumn));
}

class FindingWriter {
public:
  FindingWriter(const Finding& finding, bool color)
      : finding_(finding), color_(color), accent_(finding.severity == Severity::Error     ? red
                                                  : finding.severity == Severity::Warning ? yellow
                                                                                          : cyan) {
    for (const Location& location : finding.locations)
      gutter_ = std::max(gutter_, std::to_string(location.line).size());
  }

  std::string write() {
    std::string_view message = finding_.message;
    std::string_view headline = headlineOf(finding_);
    text_ = paint(color_, accent_, fmt::format("{}[{}]", nameOf(finding_.severity), checkName(finding_.check))) +
            paint(color_, bold, ": " + printable(headline)) + '\n';
    writeLocations();
    writeRemark(message.substr(std::min(headline.size() + 1, message.size())));
    for (const Difference& difference : finding_.differences)
      writeDifference(difference);
    writeRemark(describeOccurrences(finding_));
    if (!finding_.driver.empty())
      writeRemark("driver: " + finding_.driver);
    if (!finding_.advice.empty())
      writeRemark("help: " + finding_.advice);
    return text_ + '\n';
  }

private:
  void writeLine(std::string_view number, std::string_view mark, std::string_view rest) {
    text_ += paint(color_, blue, fmt::format("{:>{}}{}", number, gutter_, mark));
    text_ += fmt::format("{}{}\n", rest.empty() ? "" : " ", rest);
  }

  void writeRemark(std::string_view remark) {
    for (std::size_t lines = 0; !remark.empty(); ++lines) {
      std::size_t end = std::min(remark.find('\n'), remark.size());
      if (lines == maxMessageLines)
        return writeLine("", "  ", "...");
      writeLine("", lines == 0 ? " =" : "  ", printable(remark.substr(0, end)));
      remark.remove_prefix(std::min(end + 1, remark.size()));
    }
  }

  /// The launch that a fault in a kernel belongs to is named in the heading, rather than quoted.
  void writeLocations() {
    const auto& locations = finding_.locations;
    if (locations.empty())
      return;
    auto launch = std::find_if(locations.begin() + 1, locations.end(),
                               [](const Location& place) { return place.role == launchRole && place.label.empty(); });
    std::string heading = showPlace(locations.front(), true);
    if (!finding_.kernel.empty())
      heading += fmt::format(", {} kernel `{}`",
                             locations.front().function.empty() && finding_.blame != Blame::Host ? "in" : "with",
                             printable(finding_.kernel));
    if (launch != locations.end())
      heading += ", launched at " + showPlace(*launch, false);
    writeLine("", "-->", heading);
    writeSource(locations.front(), '^', accent_);
    if (const Location& origin = inUsersFile(locations.front()); &origin != &locations.front())
      writeRemark("this line is " + describePlace(origin));

    bool inLaunch = false;
    for (auto location = locations.begin() + 1; location != locations.end(); ++location) {
      bool isCaller = location->role == callerRole;
      inLaunch = location == launch || (inLaunch && isCaller);
      if (isCaller) {
        writeLine(
            "", " =",
            fmt::format("{} {}", inLaunch ? "the launch is called from" : callerRole, showPlace(*location, false)));
      } else if (!inLaunch) {
        writeLine("", ":::", fmt::format("{}, {}", showPlace(*location, true), printable(location->role)));
        writeSource(*location, '-', blue);
      }
    }
  }

  void writeDifference(const Difference& difference) {
    writeRemark(describeDifference(difference));
    std::size_t positionWidth = 0;
    std::size_t valueWidth = 0;
    for (const WrongElement& sample : difference.samples) {
      positionWidth = std::max(positionWidth, sample.position.size());
      valueWidth = std::max(valueWidth, sample.expected.size());
    }
    for (const WrongElement& sample : difference.samples)
      writeLine("", "  ",
                fmt::format("  {:<{}}  expected {:>{}}, got {}", printable(sample.position), positionWidth,
                            printable(sample.expected), valueWidth, paint(color_, accent_, printable(sample.actual))));
    const DifferenceMap& map = difference.map;
    if (map.cells.size() < 2)
      return;
    writeRemark("where: # all wrong, + some, . none" + (map.caption.empty() ? "" : "; " + map.caption));
    std::string row;
    for (std::size_t cell = 1; std::uint8_t share : map.cells) {
      row += share == 0 ? '.' : share == UINT8_MAX ? '#' : '+';
      if (cell++ % map.columns == 0)
        writeLine("", "  ", "  " + std::exchange(row, ""));
    }
  }

  void writeSource(const Location& location, char underline, std::string_view style) {
    auto [line, span] = shownLine(location);
    if (line.empty())
      return writeRemark(location.label);
    std::string marks(std::max<std::size_t>(displayWidth(line.substr(span.begin, span.end - span.begin)), 1),
                      underline);
    if (!location.label.empty())
      marks += ' ' + printable(location.label);
    writeLine("", " |", "");
    writeLine(std::to_string(location.line), " |", printable(line));
    writeLine("", " |", std::string(displayWidth(line.substr(0, span.begin)), ' ') + paint(color_, style, marks));
  }

  const Finding& finding_;
  bool color_;
  std::string_view accent_;
  std::size_t gutter_ = 2;
  std::string text_;
};

} // namespace

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    std::size_t length = printableLength(text);
    if (length != 0)
      shown += text.substr(0, length);
    else
      shown += text[0] == '\t' ? "    " : fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return shown;
}

std::size_t countCharacters(std::string_view utf8) { return utf8.size() - std::ranges::count_if(utf8, isContinuation); }

std::string counted(std::uint64_t count, std::string_view noun, std::string_view pluralEnding) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : pluralEnding);
}

std::pair<std::string_view, Span> shownLine(const Location& location) {
  auto [line, span] = markedLine(location);
  if (line.size() <= maxLineBytes)
    return {line, span};
  std::size_t start = span.begin - std::min(span.begin, maxLineBytes / 4);
  return {line.substr(start, maxLineBytes), {span.begin - start, std::min(span.end - start, maxLineBytes)}};
}

std::string describeOccurrences(const Finding& finding) {
  std::string times = finding.count > 1 ? fmt::format("{} times", finding.count) : "";
  return times + (times.empty() || finding.detail.empty() ? "" : "; ") + finding.detail;
}

std::string describeDifference(const Difference& difference) {
  return fmt::format("{}: {} of {} differ{}{}{}", difference.object, difference.wrongElements,
                     counted(difference.elements, difference.elementType + " element"),
                     difference.wrongElements == 1 ? "s" : "", difference.pattern.empty() ? "" : ": ",
                     difference.pattern);
}

std::string describeCounts(const Report& report, const Settings& settings) {
  std::string line = counted(report.launches, "launch", "es") + (settings.checks.empty() ? " run" : " checked");
  if (report.skippedLaunches != 0)
    line += fmt::format(", {} left out", report.skippedLaunches);
  if (std::size_t errors = report.count(Severity::Error))
    line += ", " + counted(errors, "error");
  if (std::size_t warnings = report.count(Severity::Warning))
    line += ", " + counted(warnings, "warning") + (settings.warningsAsErrors ? " (--warnings-as-errors)" : "");
  if (std::size_t notes = report.count(Severity::Note))
    line += ", " + counted(notes, "note") + (settings.showNotes ? "" : " (see --notes)");
  return report.suppressed.empty() ? line : fmt::format("{}, {} suppressed", line, report.suppressed.size());
}

std::string describeVerdict(const Report& report, const Settings& settings) {
  std::string lead = report.count(Severity::Error) != 0 ? "The fault is in" : "The fault may be in";
  switch (report.verdict()) {
  case Verdict::Host: return lead + " the host code.";
  case Verdict::Kernel: return lead + " the kernel.";
  case Verdict::Driver: return lead + " the driver.";
  case Verdict::Inconclusive: return "Inconclusive: no fault found, but not everything could be checked.";
  case Verdict::Unchecked: return "NOTHING WAS CHECKED.";
  case Verdict::Clean: break;
  }
  return settings.checks.empty() ? "Every check was off." : "No fault found.";
}

std::vector<std::string> closingRemarks(const Report& report) {
  std::vector<std::string> remarks;
  remarks.reserve(report.notChecked.size() + report.unusedSuppressions.size());
  for (const std::string& what : report.notChecked)
    remarks.push_back("not checked: " + what);
  if (report.verdict() != Verdict::Unchecked)
    for (const std::string& name : report.unusedSuppressions)
      remarks.push_back("unused suppression: " + name);
  return remarks;
}

std::string formatFinding(const Finding& finding, bool color) { return FindingWriter(finding, color).write(); }

std::string formatClosingLine(const Report& report, const Settings& settings, bool color,
                              std::string_view whyUnchecked) {
  std::string text;
  std::vector<std::string> remarks = closingRemarks(report);
  for (std::size_t index = 0; index < std::min(remarks.size(), maxRemarks); ++index)
    text += fmt::format("clarify: {}\n", printable(remarks[index]));
  if (remarks.size() > maxRemarks)
    text += fmt::format("clarify: and {} more, which --report lists\n", remarks.size() - maxRemarks);

  std::optional<std::uint64_t> rank = processRank();
  text += rank ? fmt::format("clarify: rank {}: ", *rank) : "clarify: ";
  std::string verdict = describeVerdict(report, settings);
  if (report.verdict() == Verdict::Unchecked)
    return fmt::format("{}{} No OpenCL work reached Clarify: {}\n", text, paint(color, red, verdict), whyUnchecked);
  std::string_view style = report.verdict() == Verdict::Clean   ? green
                           : report.count(Severity::Error) != 0 ? red
                                                                : yellow;
  return fmt::format("{}{}. {}\n", text, describeCounts(report, settings), paint(color, style, verdict));
}

void printToStderr(std::string_view text) {
  while (!text.empty()) {
    ssize_t written = write(STDERR_FILENO, text.data(), text.size());
    if (written < 0 && errno != EINTR)
      return;
    text.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

void say(std::string_view sentence) { printToStderr(fmt::format("clarify: {}\n", printable(sentence))); }

bool FindingPrinter::printNew(const Report& report, const Settings& settings, bool last) {
  std::size_t before = printed_.size();
  for (const Finding& finding : report.findings)
    if ((finding.severity != Severity::Note || (last && settings.showNotes)) &&
        printed_.emplace(causeOf(finding), finding.severity).second) {
      printToStderr(formatFinding(finding, settings.useColor()));
      if (afterFaultPrinted && finding.severity != Severity::Note)
        afterFaultPrinted();
    }
  return printed_.size() != before;
}

} // namespace clarify::report

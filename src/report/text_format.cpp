#include "report/text_format.hpp"

#include "report/expression_span.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>

namespace clarify::report {
namespace {

constexpr std::size_t maxLineBytes = 200;
constexpr std::size_t maxMessageLines = 24;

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
  return lead == 0xC2 && static_cast<unsigned char>(text[1]) < 0xA0 ? 0 : length;
}

std::size_t displayWidth(std::string_view text) {
  std::string shown = printable(text);
  return shown.size() - std::count_if(shown.begin(), shown.end(), isContinuation);
}

std::string counted(std::uint64_t count, std::string_view singular, std::string_view plural) {
  return fmt::format("{} {}", count, count == 1 ? singular : plural);
}

std::string describePlace(const Location& location, bool withColumn) {
  std::error_code ignored;
  std::string folder = std::filesystem::current_path(ignored).string() + '/';
  std::string_view file = location.file;
  if (folder.size() > 1 && file.starts_with(folder))
    file.remove_prefix(folder.size());
  if (location.line == 0)
    return printable(location.function.empty() ? file : fmt::format("{} in {}", location.function, file));
  std::string place = fmt::format("{}:{}", printable(file), location.line);
  return withColumn && location.column != 0 ? fmt::format("{}:{}", place, location.column) : place;
}

/// The part of a source line that is shown, and the part of that which is underlined.
std::pair<std::string_view, Span> excerpt(const Location& location) {
  std::string_view line = location.text;
  line = line.substr(0, line.find_last_not_of(" \t\r\n") + 1);
  Span span = location.column != 0 && location.column <= line.size()
                  ? expressionAround(line, location.column - 1)
                  : Span{std::min(line.find_first_not_of(" \t"), line.size()), line.size()};
  if (line.size() <= maxLineBytes)
    return {line, span};
  std::size_t start = span.begin - std::min(span.begin, maxLineBytes / 4);
  return {line.substr(start, maxLineBytes), {span.begin - start, std::min(span.end - start, maxLineBytes)}};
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
    std::size_t headlineEnd = std::min(message.find('\n'), message.size());
    text_ = paint(color_, accent_, fmt::format("{}[{}]", nameOf(finding_.severity), checkName(finding_.check))) +
            paint(color_, bold, ": " + printable(message.substr(0, headlineEnd))) + '\n';
    writeLocations();
    writeRemark(message.substr(std::min(headlineEnd + 1, message.size())));
    std::string times = finding_.count > 1 ? fmt::format("{} times", finding_.count) : "";
    writeRemark(times + (times.empty() || finding_.detail.empty() ? "" : "; ") + finding_.detail);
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
    std::string heading = describePlace(locations.front(), true);
    if (!finding_.kernel.empty())
      heading += fmt::format(", {} kernel `{}`",
                             locations.front().function.empty() && finding_.blame != Blame::Host ? "in" : "with",
                             printable(finding_.kernel));
    if (launch != locations.end())
      heading += ", launched at " + describePlace(*launch, false);
    writeLine("", "-->", heading);
    writeSource(locations.front(), '^', accent_);

    bool inLaunch = false;
    for (auto location = locations.begin() + 1; location != locations.end(); ++location) {
      bool isCaller = location->role == callerRole;
      inLaunch = location == launch || (inLaunch && isCaller);
      if (isCaller) {
        writeLine(
            "", " =",
            fmt::format("{} {}", inLaunch ? "the launch is called from" : callerRole, describePlace(*location, false)));
      } else if (!inLaunch) {
        writeLine("", ":::", fmt::format("{}, {}", describePlace(*location, true), printable(location->role)));
        writeSource(*location, '-', blue);
      }
    }
  }

  void writeSource(const Location& location, char underline, std::string_view style) {
    auto [line, span] = excerpt(location);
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

std::string describeVerdict(const Report& report, const Settings& settings, bool color) {
  std::string_view style = report.count(Severity::Error) != 0 ? red : yellow;
  std::string_view lead = report.count(Severity::Error) != 0 ? "The fault is in" : "The fault may be in";
  switch (report.verdict()) {
  case Verdict::Host: return paint(color, style, fmt::format("{} the host code.", lead));
  case Verdict::Kernel: return paint(color, style, fmt::format("{} the kernel.", lead));
  case Verdict::Driver: return paint(color, style, fmt::format("{} the driver.", lead));
  case Verdict::Inconclusive:
    return paint(color, yellow, "Inconclusive: " + printable(report.notChecked.front()) + '.');
  default: return settings.checks.empty() ? "Every check was off." : paint(color, green, "No fault found.");
  }
}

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

std::string formatFinding(const Finding& finding, bool color) { return FindingWriter(finding, color).write(); }

std::string formatClosingLine(const Report& report, const Settings& settings, bool color) {
  if (report.verdict() == Verdict::Unchecked)
    return fmt::format("clarify: {} No OpenCL work reached Clarify: the program never made a context on its platform, "
                       "which is the only one it is shown.\n",
                       paint(color, red, "NOTHING WAS CHECKED."));
  std::string line =
      "clarify: " + counted(report.launches, "launch", "launches") + (settings.checks.empty() ? " run" : " checked");
  if (std::size_t errors = report.count(Severity::Error))
    line += ", " + counted(errors, "error", "errors");
  if (std::size_t warnings = report.count(Severity::Warning))
    line += ", " + counted(warnings, "warning", "warnings");
  if (std::size_t notes = report.count(Severity::Note))
    line += ", " + counted(notes, "note", "notes") + (settings.showNotes ? "" : " (see --notes)");
  return fmt::format("{}. {}\n", line, describeVerdict(report, settings, color));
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

void FindingPrinter::printNew(const Report& report, const Settings& settings, bool last) {
  for (const Finding& finding : report.findings)
    if ((finding.severity != Severity::Note || (last && settings.showNotes)) &&
        printed_.emplace(causeOf(finding), finding.severity).second)
      printToStderr(formatFinding(finding, settings.useColor()));
}

} // namespace clarify::report

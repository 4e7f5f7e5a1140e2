#include "report/html_format.hpp"

#include "report/option_values.hpp"
#include "report/source.hpp"
#include "report/text_format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace clarify::report {
namespace {

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Clarify report</title>
<style>
:root { color-scheme: light dark; --page: #fff; --text: #1c2128; --dim: #59636e; --rule: #d1d9e0; --code: #f6f8fa;
  --error: #c4222d; --warning: #8a5d00; --note: #0a62c9; --clean: #1a7335 }
@media (prefers-color-scheme: dark) { :root { --page: #0f1319; --text: #e6edf3; --dim: #9aa4af; --rule: #343c46;
  --code: #171c24; --error: #ff7b72; --warning: #e3b341; --note: #79b8ff; --clean: #56d364 } }
body { max-width: 64rem; margin: 0 auto; padding: 1rem; font: 15px/1.5 system-ui, sans-serif; color: var(--text);
  background: var(--page); overflow-wrap: anywhere }
.error { --accent: var(--error) } .warning { --accent: var(--warning) } .note { --accent: var(--note) }
.clean { --accent: var(--clean) }
h1 { margin: 0; font-size: 1.7rem; color: var(--accent) } h2 { margin: 0; font-size: 1.1rem }
header p { margin: .2rem 0; color: var(--dim) } a { color: inherit } b { color: var(--accent) }
article { margin: 1.2rem 0; padding: .8rem 1rem; border: 1px solid var(--rule); border-left: 4px solid var(--accent);
  border-radius: 6px }
article p { margin: .4rem 0 } summary { margin-top: .5rem; cursor: pointer } small, figcaption { color: var(--dim) }
code, pre, td { font: .9em/1.5 ui-monospace, monospace }
pre { margin: .3rem 0; padding: .4rem 0; background: var(--code); border-radius: 4px; overflow-x: auto }
pre > span { display: block; width: max-content; min-width: 100% }
pre > span::before { content: attr(data-line); display: inline-block; width: 5ch; margin-right: 2ch; text-align: right;
  color: var(--dim) }
.at { background: color-mix(in srgb, var(--accent) 14%, transparent) }
mark { color: inherit; background: none; font-weight: bold; border-bottom: 2px solid var(--accent) }
figure { margin: .6rem 0 } svg { max-width: 100%; height: auto; background: var(--code); fill: var(--accent);
  border: 1px solid var(--dim); shape-rendering: crispEdges }
table { border-collapse: collapse } th, td { padding: .1rem 1.5rem .1rem 0; text-align: right;
  border-bottom: 1px solid var(--rule) }
</style>
)";

std::string escaped(std::string_view text) {
  std::string html;
  for (char character : printable(text))
    html += character == '<' || character == '>' || character == '&' || character == '"'
                ? fmt::format("&#{};", static_cast<int>(character))
                : std::string(1, character);
  return html;
}

/// Names stand between backticks in a message.
std::string prose(std::string_view text) {
  std::vector<std::string> parts = splitAt('`', text);
  if (parts.size() % 2 == 0)
    return escaped(text);
  std::string html;
  for (bool isName = false; const std::string& part : parts)
    html += std::exchange(isName, !isName) ? "<code>" + escaped(part) + "</code>" : escaped(part);
  return html;
}

std::string paragraph(std::string_view lead, std::string_view text) {
  return text.empty() ? "" : fmt::format("<p>{}{}</p>\n", lead, prose(text));
}

std::string folded(std::string_view heading, const std::string& html, bool isOpen) {
  return html.empty()
             ? ""
             : fmt::format("<details{}><summary>{}</summary>\n{}</details>\n", isOpen ? " open" : "", heading, html);
}

std::vector<std::string> linesOf(std::string text) {
  std::erase(text, '\r');
  std::vector<std::string> lines = splitAt('\n', text);
  if (lines.back().empty())
    lines.pop_back();
  return lines;
}

std::string codeLine(std::string_view attributes, std::string_view html) {
  return fmt::format("<span{}>{}</span>", attributes, html);
}

std::string markedCode(const Location& location) {
  auto [line, span] = shownLine(location);
  return fmt::format("{}<mark>{}</mark>{}", escaped(line.substr(0, span.begin)),
                     escaped(line.substr(span.begin, span.end - span.begin)), escaped(line.substr(span.end)));
}

std::string pointer(const Location& location) {
  auto [line, span] = shownLine(location);
  return fmt::format("{}<b>^ {}</b>", std::string(countCharacters(printable(line.substr(0, span.begin))), ' '),
                     escaped(location.label.empty() ? location.role : location.label));
}

/// The source around places of one file. Its lines have the numbers that messages use, which are not the origin's.
std::string listing(const std::vector<Location>& places) {
  std::map<std::int64_t, std::string> lines;
  std::map<std::int64_t, std::string> pointers;
  for (const Location& place : places) {
    Source source = place.source ? *place.source : Source{};
    std::int64_t number = place.line - std::ranges::count(source.before, '\n');
    for (const std::string& line : linesOf(source.before + '\n' + source.after))
      lines.emplace(number++, escaped(line));
    if (pointers[place.line].empty())
      lines[place.line] = markedCode(place);
    pointers[place.line] += codeLine(R"( class="at")", pointer(place));
  }
  std::string html;
  for (const auto& [number, code] : lines) {
    if (!html.empty() && !lines.contains(number - 1))
      html += codeLine(R"( data-line="...")", "");
    const std::string& below = pointers[number];
    html += codeLine(fmt::format(R"( data-line="{}"{})", number, below.empty() ? "" : R"( class="at")"), code) + below;
  }
  return "<pre>" + html + "</pre>\n";
}

/// The places that are part of the fault are open, and share a listing for each file. Launches and callers unfold.
std::string places(const std::vector<Location>& locations) {
  auto isAside = [&](const Location& place) {
    return &place != &locations.front() && place.label.empty() &&
           (place.role == launchRole || place.role == callerRole);
  };
  std::string html;
  std::set<const Location*> shown;
  for (const Location& first : locations) {
    if (shown.contains(&first))
      continue;
    std::vector<Location> group;
    std::string heading;
    for (const Location& place : locations) {
      bool joins =
          place.file == first.file && !place.text.empty() && !first.text.empty() && !isAside(place) && !isAside(first);
      if ((&place != &first && !joins) || !shown.insert(&place).second)
        continue;
      group.push_back(place);
      const Location& origin = inUsersFile(place);
      heading +=
          fmt::format("<code>{}</code> <small>{}{}</small><br>", escaped(describePlace(origin)), escaped(place.role),
                      origin.line != place.line ? fmt::format(", line {} of the kernel's source", place.line) : "");
    }
    html += first.text.empty() ? fmt::format("<p>{}{}</p>\n", heading, prose(first.label))
                               : folded(heading, listing(group), !isAside(first));
  }
  return html;
}

std::string picture(const DifferenceMap& map) {
  if (map.cells.empty())
    return "";
  constexpr unsigned cellPixels = 14;
  std::string html = fmt::format(
      R"(<figure><svg role="img" aria-label="Where the wrong elements lie" viewBox="0 0 {} {}" width="{}" height="{}">)",
      map.columns, map.rows, map.columns * cellPixels, map.rows * cellPixels);
  // One wrong element among thousands must still be seen.
  constexpr double faintest = 0.35;
  for (std::size_t cell = 0; cell < map.cells.size(); ++cell)
    if (map.cells[cell] != 0)
      html += fmt::format(R"(<rect x="{}" y="{}" width="1" height="1" opacity="{:.2f}"/>)", cell % map.columns,
                          cell / map.columns, faintest + (1 - faintest) * map.cells[cell] / UINT8_MAX);
  return html + fmt::format("</svg><figcaption>Coloured cells hold wrong elements{}{}</figcaption></figure>\n",
                            map.caption.empty() ? "" : "; ", escaped(map.caption));
}

std::string comparison(const Difference& difference) {
  std::string rows;
  for (const WrongElement& sample : difference.samples)
    rows += fmt::format("<tr><td>{}<td>{}<td><b>{}</b>\n", escaped(sample.position), escaped(sample.expected),
                        escaped(sample.actual));
  return paragraph("", describeDifference(difference)) + picture(difference.map) +
         (rows.empty() ? "" : "<table><tr><th>Element<th>Expected<th>Actual\n" + rows + "</table>\n");
}

std::string title(const Finding& finding) {
  return fmt::format("<b>{}[{}]</b> {}", nameOf(finding.severity), checkName(finding.check),
                     prose(headlineOf(finding)));
}

std::string article(const Finding& finding, std::size_t number, std::string_view suppressedBy = "") {
  std::string html = fmt::format("<article id=\"finding-{}\" class=\"{}\">\n<h2>{}</h2>\n", number,
                                 nameOf(finding.severity), title(finding));
  html += paragraph("Suppressed by ", suppressedBy);
  if (!finding.kernel.empty())
    html += fmt::format("<p>Kernel <code>{}</code></p>\n", escaped(finding.kernel));
  html += paragraph("", describeOccurrences(finding)) + paragraph("Driver: ", finding.driver);
  if (std::size_t end = finding.message.find('\n'); end != std::string::npos) {
    html += "<pre>";
    for (const std::string& line : linesOf(finding.message.substr(end + 1)))
      html += codeLine("", escaped(line));
    html += "</pre>\n";
  }
  for (const Difference& difference : finding.differences)
    html += comparison(difference);
  return html + places(finding.locations) + paragraph("<strong>Help:</strong> ", finding.advice) + "</article>\n";
}

} // namespace

std::string formatHtml(const Report& report, const Settings& settings) {
  std::string_view tone = report.verdict() == Verdict::Clean                                             ? "clean"
                          : report.count(Severity::Error) != 0 || report.verdict() == Verdict::Unchecked ? "error"
                                                                                                         : "warning";
  Settings withNotes = settings;
  withNotes.showNotes = true;
  std::string html = fmt::format("{}<header class=\"{}\"><p>Clarify {}</p><h1>{}</h1><p>{}</p></header>\n<main>\n",
                                 head, tone, CLARIFY_VERSION, escaped(describeVerdict(report, settings)),
                                 escaped(describeCounts(report, withNotes)));
  for (const std::string& remark : closingRemarks(report))
    html += paragraph("", remark);

  std::string contents;
  std::string faults;
  std::string notes;
  std::string suppressed;
  std::size_t number = 0;
  for (const Finding& finding : report.findings) {
    bool isNote = finding.severity == Severity::Note;
    (isNote ? notes : faults) += article(finding, ++number);
    if (!isNote)
      contents += fmt::format("<li class=\"{}\"><a href=\"#finding-{}\">{}</a>\n", nameOf(finding.severity), number,
                              title(finding));
  }
  for (const Suppressed& each : report.suppressed)
    suppressed += article(each.finding, ++number, each.by);
  if (report.findings.size() - report.count(Severity::Note) > 1)
    html += "<nav><ol>\n" + contents + "</ol></nav>\n";
  return html + faults + folded("Notes", notes, settings.showNotes) + folded("Suppressed", suppressed, false) +
         "</main>\n</html>\n";
}

} // namespace clarify::report

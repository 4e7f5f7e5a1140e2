#include "report/sarif_format.hpp"

#include "report/source.hpp"
#include "report/source_files.hpp"
#include "report/suppressions.hpp"
#include "report/text_format.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace clarify::report {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr const char* rootId = "SRCROOT";

std::string percentEncoded(std::string_view path) {
  constexpr std::string_view kept = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~/";
  std::string uri;
  for (char byte : path)
    uri +=
        kept.find(byte) != kept.npos ? std::string(1, byte) : fmt::format("%{:02X}", static_cast<unsigned char>(byte));
  return uri;
}

/// Braces would be placeholders (section 3.11.5), and `[a](b)` a link (3.11.6).
Json message(std::string_view text) {
  std::string plain;
  for (char character : text) {
    if (character == '{' || character == '}')
      plain += character;
    else if (character == '(' && plain.ends_with(']'))
      plain += ' ';
    plain += character;
  }
  return {{"text", plain}};
}

bool isInAFile(const Location& location) {
  const Location& place = inUsersFile(location);
  return place.line != 0 && !place.file.starts_with('<');
}

Json region(const Location& place) {
  auto [line, span] = markedLine(place);
  Json object = {{"startLine", place.line}};
  if (span.begin < span.end) {
    object["startColumn"] = countCharacters(line.substr(0, span.begin)) + 1;
    object["endColumn"] = countCharacters(line.substr(0, span.end)) + 1;
    object["snippet"] = {{"text", line.substr(span.begin, span.end - span.begin)}};
  }
  return object;
}

std::string describe(const Finding& finding) {
  std::string text = finding.message;
  auto addLine = [&](const std::string& line) { text += line.empty() ? "" : '\n' + line; };
  if (!finding.locations.empty()) {
    const Location& place = finding.locations.front();
    addLine(place.label);
    if (!isInAFile(place))
      addLine(fmt::format("at {}: {}", describePlace(place), markedLine(place).first));
  }
  addLine(finding.kernel.empty() ? "" : fmt::format("in kernel `{}`", finding.kernel));
  addLine(describeOccurrences(finding));
  for (const Difference& difference : finding.differences) {
    addLine(describeDifference(difference));
    for (const WrongElement& sample : difference.samples)
      addLine(fmt::format("{}: expected {}, got {}", sample.position, sample.expected, sample.actual));
  }
  addLine(finding.driver.empty() ? "" : "driver: " + finding.driver);
  addLine(finding.advice.empty() ? "" : "help: " + finding.advice);
  return text;
}

class SarifWriter {
public:
  SarifWriter() {
    std::error_code ignored;
    root_ = (projectRoot(fs::current_path(ignored)) / "").string();
  }

  Json run(const Report& report) const {
    Json rules = Json::array();
    for (Check check : allChecks())
      rules.push_back({{"id", checkName(check)}, {"shortDescription", message(checkSummary(check))}});
    Json results = Json::array();
    for (const Finding& finding : report.findings)
      results.push_back(result(finding));
    for (const Suppressed& suppressed : report.suppressed) {
      results.push_back(result(suppressed.finding));
      results.back()["suppressions"].push_back(
          {{"kind", ignoreCommentFor(suppressed.finding) ? "inSource" : "external"}, {"justification", suppressed.by}});
    }
    Json notifications = Json::array();
    for (const std::string& remark : closingRemarks(report))
      notifications.push_back({{"level", "warning"}, {"message", message(remark)}});
    Json invocation = {{"executionSuccessful", report.verdict() != Verdict::Unchecked},
                       {"toolExecutionNotifications", notifications}};
    return {{"tool", {{"driver", {{"name", "Clarify"}, {"version", CLARIFY_VERSION}, {"rules", rules}}}}},
            {"invocations", Json::array({invocation})},
            {"originalUriBaseIds", {{rootId, {{"uri", "file://" + percentEncoded(root_)}}}}},
            {"columnKind", "unicodeCodePoints"},
            {"results", results},
            {"properties", {{"verdict", nameOf(report.verdict())}, {"launches", report.launches}}}};
  }

private:
  Json physicalLocation(const Location& location) const {
    const Location& place = inUsersFile(location);
    std::error_code ignored;
    std::string path = fs::absolute(place.file, ignored).lexically_normal();
    Json artifact = path.starts_with(root_)
                        ? Json{{"uri", percentEncoded(path.substr(root_.size()))}, {"uriBaseId", rootId}}
                        : Json{{"uri", "file://" + percentEncoded(path)}};
    return {{"artifactLocation", artifact}, {"region", region(place)}};
  }

  /// For a kernel that is in no file, the launch stands in as the place.
  Json result(const Finding& finding) const {
    Json first = Json::object();
    Json related = Json::array();
    std::vector<Location> places = finding.locations;
    auto launch = std::ranges::find(places, launchRole, &Location::role);
    if (launch != places.end() && !isInAFile(places.front()))
      std::rotate(places.begin(), launch, places.end());
    for (const Location& location : places) {
      if (!isInAFile(location))
        continue;
      if (first.empty())
        first["physicalLocation"] = physicalLocation(location);
      else
        related.push_back(
            {{"id", related.size() + 1},
             {"physicalLocation", physicalLocation(location)},
             {"message", message(location.role + (location.label.empty() ? "" : ": " + location.label))}});
    }
    if (!finding.kernel.empty())
      first["logicalLocations"].push_back({{"name", finding.kernel}, {"kind", "function"}});
    return {{"ruleId", checkName(finding.check)},
            {"ruleIndex", static_cast<int>(finding.check)},
            {"level", nameOf(finding.severity)},
            {"message", message(describe(finding))},
            {"locations", first.empty() ? Json::array() : Json::array({first})},
            {"relatedLocations", related},
            {"occurrenceCount", finding.count},
            {"suppressions", Json::array()},
            {"properties", {{"blame", nameOf(finding.blame)}}}};
  }

  std::string root_; ///< With a final slash.
};

} // namespace

std::string formatSarif(const Report& report) {
  Json log = {{"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"},
              {"version", "2.1.0"},
              {"runs", Json::array({SarifWriter().run(report)})}};
  return log.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace clarify::report

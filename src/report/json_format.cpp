#include "report/json_format.hpp"

#include "report/check_names.hpp"
#include "report/source.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <charconv>

namespace clarify::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr int schemaVersion = 1;

template <class T> void addIfKnown(Json& object, const char* key, const T& value) {
  if (value != T{})
    object[key] = value;
}

template <class T> Json toJson(const std::vector<T>& items, Json (*convert)(const T&)) {
  Json array = Json::array();
  for (const T& item : items)
    array.push_back(convert(item));
  return array;
}

Json locationToJson(const Location& location) {
  Json object = {{"role", location.role}, {"file", location.file}};
  addIfKnown(object, "line", location.line);
  addIfKnown(object, "column", location.column);
  addIfKnown(object, "function", location.function);
  object["text"] = location.text.substr(0, location.text.find_last_not_of("\r\n") + 1);
  addIfKnown(object, "label", location.label);
  if (const Source* source = location.source.get()) {
    addIfKnown(object, "before", source->before);
    addIfKnown(object, "after", source->after);
    if (const auto& origin = source->origin)
      object["origin"] = {
          {"file", origin->file}, {"line", origin->line}, {"column", origin->column}, {"text", origin->text}};
  }
  return object;
}

Json sampleToJson(const WrongElement& sample) {
  return {{"position", sample.position}, {"expected", sample.expected}, {"actual", sample.actual}};
}

Json differenceToJson(const Difference& difference) {
  const DifferenceMap& map = difference.map;
  std::vector<std::string> rows(map.rows);
  for (std::size_t cell = 0; cell < map.cells.size(); ++cell)
    rows.at(cell / map.columns) += fmt::format("{:02x}", map.cells[cell]);
  return {{"object", difference.object},
          {"type", difference.elementType},
          {"elements", difference.elements},
          {"wrong_elements", difference.wrongElements},
          {"pattern", difference.pattern},
          {"samples", toJson(difference.samples, sampleToJson)},
          {"map", {{"caption", map.caption}, {"rows", rows}}}};
}

Json findingToJson(const Finding& finding) {
  Json object = {
      {"check", checkName(finding.check)}, {"severity", nameOf(finding.severity)}, {"blame", nameOf(finding.blame)}};
  addIfKnown(object, "kernel", finding.kernel);
  object["count"] = finding.count;
  object["message"] = finding.message;
  addIfKnown(object, "detail", finding.detail);
  object["advice"] = finding.advice;
  addIfKnown(object, "driver", finding.driver);
  object["locations"] = toJson(finding.locations, locationToJson);
  if (!finding.differences.empty())
    object["differences"] = toJson(finding.differences, differenceToJson);
  return object;
}

Json suppressedToJson(const Suppressed& suppressed) {
  Json object = findingToJson(suppressed.finding);
  object["suppressed_by"] = suppressed.by;
  return object;
}

/// Empty if the key is missing.
template <class T> std::vector<T> readList(const Json& object, const char* key, T (*convert)(const Json&)) {
  std::vector<T> items;
  if (object.contains(key))
    for (const Json& item : object[key].get_ref<const Json::array_t&>())
      items.push_back(convert(item));
  return items;
}

template <class T> T readNumber(const Json& object, const char* key) {
  if (!object.contains(key))
    return 0;
  if (!object[key].is_number_unsigned() || object[key].get<std::uint64_t>() > std::numeric_limits<T>::max())
    throw std::runtime_error(fmt::format("`{}` is not a whole number that fits", key));
  return object[key].get<T>();
}

std::string readText(const Json& text) { return text.get<std::string>(); }

template <class Enum> Enum readName(const Json& object, const char* key, Enum last, std::string_view (*name)(Enum)) {
  std::string text = readText(object.at(key));
  for (int index = 0; index <= static_cast<int>(last); ++index)
    if (name(static_cast<Enum>(index)) == text)
      return static_cast<Enum>(index);
  throw std::runtime_error(fmt::format("this release knows no {} `{}`", key, text));
}

Location readPlace(const Json& object) {
  return {.role = object.value("role", ""),
          .file = readText(object.at("file")),
          .line = readNumber<unsigned>(object, "line"),
          .column = readNumber<unsigned>(object, "column"),
          .text = object.value("text", ""),
          .label = object.value("label", ""),
          .function = object.value("function", "")};
}

Location readLocation(const Json& object) {
  Location location = readPlace(object);
  Source source{object.value("before", ""), object.value("after", "")};
  if (object.contains("origin"))
    source.origin = readPlace(object["origin"]);
  location.source = std::make_shared<Source>(std::move(source));
  return location;
}

WrongElement readSample(const Json& object) {
  return {object.value("position", ""), object.value("expected", ""), object.value("actual", "")};
}

DifferenceMap readMap(const Json& object) {
  std::vector<std::string> rows = readList(object, "rows", readText);
  DifferenceMap map{.columns = static_cast<unsigned>(rows.empty() ? 0 : rows.front().size() / 2),
                    .rows = static_cast<unsigned>(rows.size()),
                    .caption = object.value("caption", "")};
  for (const std::string& row : rows) {
    if (row.size() != std::size_t{map.columns} * 2 || row.find_first_not_of("0123456789abcdef") != row.npos)
      throw std::runtime_error("the rows of a map are not hexadecimal bytes, equally many in each");
    for (std::size_t at = 0; at < row.size(); at += 2)
      std::from_chars(&row[at], &row[at] + 2, map.cells.emplace_back(), 16);
  }
  return map;
}

Difference readDifference(const Json& object) {
  return {.object = object.value("object", ""),
          .elementType = object.value("type", ""),
          .elements = readNumber<std::uint64_t>(object, "elements"),
          .wrongElements = readNumber<std::uint64_t>(object, "wrong_elements"),
          .pattern = object.value("pattern", ""),
          .samples = readList(object, "samples", readSample),
          .map = readMap(object.at("map"))};
}

Finding readFinding(const Json& object) {
  return {.check = readName(object, "check", allChecks().back(), checkName),
          .severity = readName(object, "severity", Severity::Error, nameOf),
          .blame = readName(object, "blame", Blame::Driver, nameOf),
          .kernel = object.value("kernel", ""),
          .count = std::max<std::uint64_t>(readNumber<std::uint64_t>(object, "count"), 1),
          .message = readText(object.at("message")),
          .detail = object.value("detail", ""),
          .advice = object.value("advice", ""),
          .locations = readList(object, "locations", readLocation),
          .driver = object.value("driver", ""),
          .differences = readList(object, "differences", readDifference)};
}

Suppressed readSuppressed(const Json& object) { return {readFinding(object), object.value("suppressed_by", "")}; }

} // namespace

std::string formatJson(const Report& report) {
  Json object = {{"schema", schemaVersion}, {"verdict", nameOf(report.verdict())}, {"launches", report.launches}};
  addIfKnown(object, "skipped_launches", report.skippedLaunches);
  object["not_checked"] = report.notChecked;
  object["findings"] = toJson(report.findings, findingToJson);
  if (!report.suppressed.empty())
    object["suppressed"] = toJson(report.suppressed, suppressedToJson);
  addIfKnown(object, "unused_suppressions", report.unusedSuppressions);
  return object.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Report parseJson(std::istream& text) {
  constexpr int deepestNesting = 64;
  try {
    Json object = Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
      return depth <= deepestNesting ? true : throw std::runtime_error("it is nested too deeply");
    });
    if (!object.contains("schema") || !object.contains("findings"))
      throw std::runtime_error("it is no JSON report of Clarify's");
    if (auto schema = readNumber<unsigned>(object, "schema"); schema != schemaVersion)
      throw std::runtime_error(fmt::format("it has schema {}, and this release reads {}", schema, schemaVersion));
    return {.findings = readList(object, "findings", readFinding),
            .notChecked = readList(object, "not_checked", readText),
            .launches = readNumber<std::uint64_t>(object, "launches"),
            .skippedLaunches = readNumber<std::uint64_t>(object, "skipped_launches"),
            .reached = readName(object, "verdict", Verdict::Unchecked, nameOf) != Verdict::Unchecked,
            .suppressed = readList(object, "suppressed", readSuppressed),
            .unusedSuppressions = readList(object, "unused_suppressions", readText)};
  } catch (const Json::exception& error) {
    std::string_view cause = error.what();
    throw std::runtime_error(
        fmt::format("it is no whole JSON report in UTF-8 ({:.200})", cause.substr(cause.find(' ') + 1)));
  }
}

} // namespace clarify::report

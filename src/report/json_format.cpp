#include "report/json_format.hpp"

#include "report/check_names.hpp"

#include <nlohmann/json.hpp>

namespace clarify::report {
namespace {

using Json = nlohmann::ordered_json;

template <class T> void addIfKnown(Json& object, const char* key, const T& value) {
  if (value != T{})
    object[key] = value;
}

Json toJson(const Location& location) {
  Json object = {{"role", location.role}, {"file", location.file}};
  addIfKnown(object, "line", location.line);
  addIfKnown(object, "column", location.column);
  addIfKnown(object, "function", location.function);
  object["text"] = location.text.substr(0, location.text.find_last_not_of("\r\n") + 1);
  addIfKnown(object, "label", location.label);
  return object;
}

Json toJson(const Finding& finding) {
  Json object = {
      {"check", checkName(finding.check)}, {"severity", nameOf(finding.severity)}, {"blame", nameOf(finding.blame)}};
  addIfKnown(object, "kernel", finding.kernel);
  object["count"] = finding.count;
  object["message"] = finding.message;
  addIfKnown(object, "detail", finding.detail);
  object["advice"] = finding.advice;
  Json& locations = object["locations"] = Json::array();
  for (const Location& location : finding.locations)
    locations.push_back(toJson(location));
  return object;
}

} // namespace

std::string formatJson(const Report& report) {
  Json object = {{"schema", 1},
                 {"verdict", nameOf(report.verdict())},
                 {"launches", report.launches},
                 {"not_checked", report.notChecked}};
  Json& findings = object["findings"] = Json::array();
  for (const Finding& finding : report.findings)
    findings.push_back(toJson(finding));
  return object.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace clarify::report

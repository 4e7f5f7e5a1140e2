#include "diagnose/reduce/tracker_report.hpp"

#include "diagnose/reduce/c_command.hpp"
#include "diagnose/reduce/object_names.hpp"
#include "diagnose/reduce/output_folder.hpp"
#include "diagnose/scalar.hpp"
#include "report/check_names.hpp"
#include "report/option_values.hpp"
#include "report/signal_name.hpp"
#include "report/text_format.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clarify::reduce {
namespace {

constexpr std::size_t mostRows = 8;
/// Trackers take about 65,000 characters.
constexpr std::size_t longestListing = 24'000;

/// More backticks than any run of them in the text, so that nothing in it can end the code.
std::string fenceFor(std::string_view text, std::size_t least) {
  std::size_t run = 0;
  for (char c : text) {
    run = c == '`' ? run + 1 : 0;
    least = std::max(least, run + 1);
  }
  return std::string(least, '`');
}

std::string code(std::string_view text) {
  std::string shown = report::printable(text.empty() ? " " : text);
  const char* padding = shown.starts_with('`') || shown.ends_with('`') ? " " : "";
  return fmt::format("{0}{1}{2}{1}{0}", fenceFor(shown, 1), padding, shown);
}

std::string listing(std::string_view text) {
  if (text.size() > longestListing)
    return fmt::format("It is too long to show here; see the attached `{}`.\n", OutputFolder::reproducerName);
  std::string shown;
  for (std::string line : report::splitAt('\n', text.substr(0, text.find_last_not_of("\r\n") + 1))) {
    std::erase(line, '\r');
    std::ranges::replace(line, '\t', ' ');
    shown += report::printable(line) + '\n';
  }
  return fmt::format("{0}c\n{1}{0}\n", fenceFor(shown, 3), shown);
}

std::string titleOf(const Failure& failure) {
  const capture::Launch* launch = failure.command.launch();
  std::string subject = launch != nullptr ? "kernel " + code(launch->kernel) : code(failure.command.begin.function);
  const Evidence& evidence = failure.evidence;
  if (evidence.symptom != Symptom::WrongValues)
    return fmt::format("{} in {}", evidence.symptom == Symptom::Crash ? "Crash" : "Hang", subject);
  return fmt::format("{} result from {}", evidence.wrongRuns.size() < evidence.runs ? "Unstable" : "Wrong", subject);
}

std::string valueTable(const Failure& failure) {
  ObjectNames names(failure.command);
  const std::vector<diagnose::WrongValue>& values = failure.evidence.wrong;
  std::string table = "| Element | Expected | Actual |\n| --- | --- | --- |\n";
  for (const diagnose::WrongValue& value : std::span(values).first(std::min(values.size(), mostRows))) {
    std::uint64_t offset = value.offsetBytes;
    if (value.root == 0)
      offset += capture::hostRowsOf(*failure.command.transfer(), failure.command.ends())->start;
    table += fmt::format("| `{}`, {} {} | {} | {} |\n", names.of(value.root), diagnose::nameOf(value.type),
                         offset / value.type.sizeBytes, diagnose::Scalar{value.type, value.expected}.spell(),
                         diagnose::Scalar{value.type, value.actual}.spell());
  }
  if (values.size() > mostRows)
    table +=
        fmt::format("\n{}{} more are wrong.\n", values.size() < diagnose::Judgement::mostWrongValues ? "" : "At least ",
                    values.size() - mostRows);
  return table;
}

std::string symptomOf(const Failure& failure) {
  const Evidence& evidence = failure.evidence;
  if (evidence.symptom == Symptom::Hang)
    return fmt::format("The command has not ended after {} seconds.\n", hangLimit.count());
  if (evidence.symptom == Symptom::Crash)
    return fmt::format("The process ends{}.\n",
                       evidence.signal != 0 ? fmt::format(" with {}", report::signalName(evidence.signal)) : "");
  std::string text = valueTable(failure);
  if (evidence.wrongRuns.size() < evidence.runs)
    text += fmt::format("\nOf {} runs from the same inputs, these went wrong: {}.\n", evidence.runs,
                        fmt::join(evidence.wrongRuns, ", "));
  return text;
}

std::string commandOf(const diagnose::Command& command) {
  std::string text;
  for (std::size_t index = 0; command.program && index < command.program->units.size(); index++) {
    const capture::Unit& unit = command.program->units[index];
    text += listing(unit.source) + '\n';
    if (!unit.options.empty())
      text += fmt::format("Build options: {}\n\n", code(unit.options));
  }
  return text + listing(cCall(command));
}

std::string groundsOf(const Failure& failure) {
  if (failure.command.transfer() != nullptr)
    return "The arguments are valid, and nothing else uses the memory meanwhile. The expected values are what the\n"
           "specification defines for them.\n";
  std::string text =
      "The same launch ran to its end on Clarify's checking device, which gave the expected values. It found no\n"
      "out-of-bounds access, data race, divergent barrier, use of an uninitialised value or undefined arithmetic that\n"
      "could change the result.\n";
  if (std::ranges::any_of(failure.evidence.wrong, [](const auto& value) { return value.type.isFloat(); }))
    text += "The difference is beyond what contraction, denormals and the accuracy of built-ins allow.\n";
  for (const Remark& remark : failure.evidence.remarks)
    text += fmt::format("\nIts {} from the `{}` check does not explain the result: {}\n",
                        remark.severity == report::Severity::Note ? "note" : "warning", checkName(remark.check),
                        code(remark.message));
  return text;
}

} // namespace

std::string trackerReportOf(const Failure& failure, const std::string& reproducer, bool isConfirmed) {
  const capture::Device& device = *failure.command.device;
  return fmt::format(
      R"(# {title}

- Platform: {platform}, {version}
- Device: {device}
- Driver version: {driver}

## What happens

{symptom}
## The command

{command}
## Why this is the driver's fault

{grounds}
## To reproduce

```sh
cc {file} -lOpenCL && ./a.out
```

The exit status is 1 if the bug shows, and 0 if the driver is right.{caveat}

<details><summary>{file}</summary>

{reproducer}
</details>
)",
      fmt::arg("title", titleOf(failure)), fmt::arg("platform", code(device.platformName)),
      fmt::arg("version", code(device.platformVersion)), fmt::arg("device", code(device.name)),
      fmt::arg("driver", code(device.driverVersion)), fmt::arg("symptom", symptomOf(failure)),
      fmt::arg("command", commandOf(failure.command)), fmt::arg("grounds", groundsOf(failure)),
      fmt::arg("file", OutputFolder::reproducerName), fmt::arg("reproducer", listing(reproducer)),
      fmt::arg("caveat",
               isConfirmed
                   ? ""
                   : " The command was taken from a recording\nof a larger program, and has not been run alone."));
}

} // namespace clarify::reduce

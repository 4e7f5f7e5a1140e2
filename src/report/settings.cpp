#include "report/settings.hpp"

#include "report/option_values.hpp"
#include "report/rank.hpp"
#include "report/text_format.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <stdexcept>

namespace clarify::report {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void setChecks(const std::string& value, Settings& settings) { settings.checks = parseChecks(value); }
void addKernels(const std::string& value, Settings& settings) { settings.filter.addKernels(value); }
void addLaunches(const std::string& value, Settings& settings) { settings.filter.addLaunches(value); }

template <std::string Settings::* text> void setText(const std::string& value, Settings& settings) {
  settings.*text = value;
}

template <bool Settings::* isOn> void setSwitch(const std::string& value, Settings& settings) {
  if (value != "1" && value != "0")
    throw std::invalid_argument(fmt::format("`{}` is neither 1 nor 0", value));
  settings.*isOn = value == "1";
}

void addReport(const std::string& value, Settings& settings) {
  std::filesystem::path path = value;
  std::string format = path.extension();
  if (format != ".json" && format != ".sarif" && format != ".html")
    throw std::invalid_argument(
        fmt::format("the name of a report must end in .json, .sarif or .html, and `{}` does not", value));
  if (std::optional<std::uint64_t> rank = processRank())
    path.replace_extension(fmt::format(".rank{}{}", *rank, format));
  settings.reportPaths.push_back(path);
}

void setErrorExitCode(const std::string& value, Settings& settings) {
  settings.errorExitCode = parseNumber(value, 0, UINT8_MAX);
}

void setColor(const std::string& value, Settings& settings) {
  if (value != "auto" && value != "always" && value != "never")
    throw std::invalid_argument(fmt::format("`{}` is not auto, always or never", value));
  settings.color = value == "auto" ? ColorMode::Auto : value == "always" ? ColorMode::Always : ColorMode::Never;
}

void setPlatformCount(const std::string& value, Settings& settings) {
  settings.platformCount = parseNumber(value, 1, 8);
}

void setSubGroupSize(const std::string& value, Settings& settings) {
  settings.subGroupSize = parseNumber(value, 1, 64);
  if (!std::has_single_bit(settings.subGroupSize))
    throw std::invalid_argument(fmt::format("{} is not a power of two", value));
}

template <std::optional<TracedItem> Settings::* chosen> void setItem(const std::string& value, Settings& settings) {
  std::vector<std::string> parts = splitAt(':', value);
  std::vector<std::string> ids = splitAt(',', parts.back());
  TracedItem item{.kernel = parts.front()};
  if (parts.size() != 2 || item.kernel.empty() || ids.size() > item.globalId.size())
    throw std::invalid_argument(fmt::format("`{}` is not a kernel and a global id, such as blur:3,7", value));
  std::ranges::transform(ids, item.globalId.begin(), [](const std::string& id) { return parseNumber(id); });
  settings.*chosen = item;
}

using enum OptionGroup;
constexpr auto options = std::to_array<Option>({
    {Checks, "--checks", "CLARIFY_CHECKS", "LIST", "all (the default), none, or names; +name and -name add and remove",
     false, setChecks},
    {Filters, "--kernel", "CLARIFY_KERNEL", "NAMES",
     "Check only these kernels: patterns such as blur*, separated by commas; -name leaves one out", true, addKernels},
    {Filters, "--launches", "CLARIFY_LAUNCHES", "RANGES",
     "Check only these launches of those kernels, counted from 1, such as 1-10,50,100-", true, addLaunches},
    {Halting, "--halt-on-error", "CLARIFY_HALT_ON_ERROR", nullptr, "End the process at its first error", false,
     setSwitch<&Settings::haltOnError>},
    {Reporting, "--report", "CLARIFY_REPORT", "FILE",
     "Also write the findings to this .json, .sarif or .html file; may be repeated", true, addReport},
    {Reporting, "--suppressions", "CLARIFY_SUPPRESSIONS", "FILE", "Set aside the findings that this file lists", false,
     setText<&Settings::suppressionsPath>},
    {Reporting, "--gen-suppressions", "CLARIFY_GEN_SUPPRESSIONS", "FILE",
     "Add a suppression for each error and warning to this file", false, setText<&Settings::newSuppressionsPath>},
    {Reporting, "--warnings-as-errors", "CLARIFY_WARNINGS_AS_ERRORS", nullptr, "Let a warning fail the run too", false,
     setSwitch<&Settings::warningsAsErrors>},
    {Reporting, "--error-exitcode", "CLARIFY_ERROR_EXITCODE", "N", "Exit status when an error is found (default 66)",
     false, setErrorExitCode},
    {Reporting, "--notes", "CLARIFY_NOTES", nullptr, "Show notes too, not only errors and warnings", false,
     setSwitch<&Settings::showNotes>},
    {Reporting, "--color", "CLARIFY_COLOR", "WHEN", "auto (the default; respects NO_COLOR), always or never", false,
     setColor},
    {Device, "--like", "CLARIFY_LIKE", "FILE", "Take on the limits of a device that `clarify devices --save` stored",
     false, setText<&Settings::likePath>},
    {Device, "--vendor", "CLARIFY_VENDOR", "NAME", "Take on the platform's name of amd, arm, intel, nvidia or pocl",
     false, setText<&Settings::vendor>},
    {Device, "--platforms", "CLARIFY_PLATFORMS", "N",
     "List the platform N times, for a program that picks one by index", false, setPlatformCount},
    {Device, "--sub-group-size", "CLARIFY_SUB_GROUP_SIZE", "N", "A power of two from 1 to 64 (default 32)", false,
     setSubGroupSize},
    {Inspection, "--trace", "CLARIFY_TRACE", "KERNEL:X,Y,Z",
     "Print the lines that one work-item runs, with their values", false, setItem<&Settings::trace>},
    {Inspection, "--profile", "CLARIFY_PROFILE", nullptr, "Count operations and memory traffic by kernel and line",
     false, setSwitch<&Settings::profile>},
    {Debugging, "--item", "CLARIFY_ITEM", "KERNEL:X,Y,Z", "Stop whenever this work-item starts", false,
     setItem<&Settings::stopItem>},
});

} // namespace

bool Settings::useColor() const {
  if (color != ColorMode::Auto)
    return color == ColorMode::Always;
  return variable("NO_COLOR").empty() && variable("TERM") != "dumb" && isatty(STDERR_FILENO) == 1;
}

std::span<const Option> runOptions() { return options; }

void applyOption(const Option& option, std::string value, Settings& settings) {
  if (option.valueName != nullptr && option.valueName == std::string_view("FILE")) {
    if (value.empty())
      throw std::invalid_argument("the name of the file is empty");
    value = std::filesystem::absolute(value);
  }
  option.apply(value, settings);
  std::string& variable = settings.variables[option.variable];
  variable = option.repeatable && !variable.empty() ? variable + ':' + value : value;
}

void applyVariable(const Option& option, Settings& settings) {
  std::istringstream values{std::string(variable(option.variable))};
  try {
    for (std::string value; std::getline(values, value, option.repeatable ? ':' : '\0');)
      if (!value.empty())
        applyOption(option, value, settings);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(fmt::format("{}: {}", option.variable, error.what()));
  }
}

const Settings& processSettings() {
  static const auto& fromEnvironment = *[] {
    auto* read = new Settings;
    for (const Option& option : options) {
      try {
        applyVariable(option, *read);
      } catch (const std::exception& error) {
        say(fmt::format("ignoring {}", error.what()));
      }
    }
    return read;
  }();
  return fromEnvironment;
}

} // namespace clarify::report

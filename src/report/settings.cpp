#include "report/settings.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <charconv>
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

void addReport(const std::string& value, Settings& settings) {
  if (!value.ends_with(".json"))
    throw std::invalid_argument(fmt::format("the name of a report must end in .json, and `{}` does not", value));
  settings.reportPaths.push_back(std::filesystem::absolute(value));
}

void setErrorExitCode(const std::string& value, Settings& settings) {
  std::uint8_t code = 0;
  const char* end = value.data() + value.size();
  auto parsed = std::from_chars(value.data(), end, code);
  if (parsed.ec != std::errc{} || parsed.ptr != end)
    throw std::invalid_argument(fmt::format("`{}` is not a number from 0 to 255", value));
  settings.errorExitCode = code;
}

void setShowNotes(const std::string& value, Settings& settings) {
  if (value != "1" && value != "0")
    throw std::invalid_argument(fmt::format("`{}` is neither 1 nor 0", value));
  settings.showNotes = value == "1";
}

void setColor(const std::string& value, Settings& settings) {
  if (value != "auto" && value != "always" && value != "never")
    throw std::invalid_argument(fmt::format("`{}` is not auto, always or never", value));
  settings.color = value == "auto" ? ColorMode::Auto : value == "always" ? ColorMode::Always : ColorMode::Never;
}

constexpr auto options = std::to_array<Option>({
    {"--checks", "CLARIFY_CHECKS", "LIST", "all (the default), none, or names; +name and -name add and remove", false,
     setChecks},
    {"--report", "CLARIFY_REPORT", "FILE.json", "Also write the findings to this file; may be repeated", true,
     addReport},
    {"--error-exitcode", "CLARIFY_ERROR_EXITCODE", "N", "Exit status when an error is found (default 66)", false,
     setErrorExitCode},
    {"--notes", "CLARIFY_NOTES", nullptr, "Show notes too, not only errors and warnings", false, setShowNotes},
    {"--color", "CLARIFY_COLOR", "WHEN", "auto (the default; respects NO_COLOR), always or never", false, setColor},
});

} // namespace

bool Settings::useColor() const {
  if (color != ColorMode::Auto)
    return color == ColorMode::Always;
  return variable("NO_COLOR").empty() && variable("TERM") != "dumb" && isatty(STDERR_FILENO) == 1;
}

std::span<const Option> runOptions() { return options; }

void applyVariable(const Option& option, Settings& settings) {
  std::istringstream values{std::string(variable(option.variable))};
  try {
    for (std::string value; std::getline(values, value, option.repeatable ? ':' : '\0');)
      if (!value.empty())
        option.apply(value, settings);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(fmt::format("{}: {}", option.variable, error.what()));
  }
}

} // namespace clarify::report

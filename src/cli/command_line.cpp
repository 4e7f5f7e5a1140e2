#include "cli/command_line.hpp"

#include <fmt/core.h>
#include <getopt.h>

#include <set>
#include <stdexcept>

namespace clarify::cli {
namespace {

/// getopt's code for the first run option; the rest follow.
constexpr int firstOptionCode = 256;

std::vector<option> getoptTable() {
  std::vector<option> table = {{"help", no_argument, nullptr, 'h'}, {"version", no_argument, nullptr, 'V'}};
  int code = firstOptionCode;
  for (const report::Option& known : report::runOptions())
    table.push_back({known.flag + 2, known.valueName != nullptr ? required_argument : no_argument, nullptr, code++});
  table.emplace_back();
  return table;
}

void applyFlag(const report::Option& option, const char* value, report::Settings& settings) {
  try {
    option.apply(value != nullptr ? value : "1", settings);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(fmt::format("{}: {}", option.flag, error.what()));
  }
}

std::string wrapped(const std::string& words, std::size_t width) {
  std::string text = "  " + words;
  for (std::size_t line = 0; text.size() - line > width;) {
    line = text.rfind(' ', line + width);
    text.replace(line++, 1, "\n  ");
  }
  return text;
}

} // namespace

CommandLine parseCommandLine(std::span<char*> arguments) {
  CommandLine line;
  std::vector<option> table = getoptTable();
  std::set<const report::Option*> given;
  while (true) {
    const char* word = arguments.data()[optind];
    int code = getopt_long(static_cast<int>(arguments.size()), arguments.data(), "+:hV", table.data(), nullptr);
    if (code == -1)
      break;
    if (code == 'h' || code == 'V')
      return {.action = code == 'h' ? CommandLine::Action::Help : CommandLine::Action::Version};
    if (code == ':')
      throw std::invalid_argument(fmt::format("{} needs a value", word));
    if (code == '?')
      throw std::invalid_argument(fmt::format("there is no option {}", word));
    const report::Option& option = report::runOptions()[code - firstOptionCode];
    applyFlag(option, optarg, line.settings);
    given.insert(&option);
  }
  for (const report::Option& option : report::runOptions())
    if (!given.contains(&option))
      report::applyVariable(option, line.settings);

  line.program = arguments.subspan(optind);
  if (line.program.empty())
    throw std::invalid_argument("name the program to run, as in `clarify ./app`");
  return line;
}

std::string helpText() {
  std::string options;
  std::string variables;
  for (const report::Option& option : report::runOptions()) {
    options += fmt::format("  {:<20}{}\n",
                           fmt::format("{} {}", option.flag, option.valueName != nullptr ? option.valueName : ""),
                           option.help);
    variables += fmt::format("{}{}", variables.empty() ? "" : ", ", option.variable);
  }
  return fmt::format(R"(Usage: clarify [options] [--] PROGRAM [ARGUMENT...]

Runs an unmodified OpenCL program on Clarify's CPU device, and says on stderr
whether its fault is in the host code or in a kernel.

Options:
{}  -h, --help          Show this text
  -V, --version       Show the version

Checks:
{}

Variables that stand for the options:
{}

Exit status:
  the program's own if it failed; else 66 if an error was found; 67 if no OpenCL
  work reached Clarify; else 0. 125 to 127 if the program could not be run.

Examples:
  clarify ./app input.dat
  clarify --checks -api-error python3 train.py
  clarify --report findings.json ctest
)",
                     options, wrapped(listChecks(availableChecks(), ", "), 80), wrapped(variables, 80));
}

} // namespace clarify::cli

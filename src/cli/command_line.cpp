#include "cli/command_line.hpp"

#include <fmt/core.h>

#include <getopt.h>

#include <stdexcept>

namespace clarify::cli {
namespace {

/// getopt's code for the first flag; the rest follow.
constexpr int firstFlagCode = 256;

/// Reads options, and returns the operands that remain.
std::span<char*> readFlags(const Subcommand& subcommand, std::span<char*> arguments, Invocation& invocation) {
  std::vector<Flag> flags = subcommand.allFlags();
  std::vector<option> table;
  std::map<int, const Flag*> flagOfCode;
  std::string letters = subcommand.operands == Operands::Program ? "+:" : ":";
  for (const Flag& flag : flags) {
    int code = flag.letter != 0 ? flag.letter : firstFlagCode + static_cast<int>(table.size());
    table.push_back({flag.name + 2, flag.valueName != nullptr ? required_argument : no_argument, nullptr, code});
    flagOfCode[code] = &flag;
    if (flag.letter != 0)
      letters.append(1, flag.letter).append(flag.valueName != nullptr ? ":" : "");
  }
  table.emplace_back();

  optind = 0;
  while (true) {
    int code =
        getopt_long(static_cast<int>(arguments.size()), arguments.data(), letters.c_str(), table.data(), nullptr);
    if (code == -1)
      return arguments.subspan(optind);
    if (code != ':' && code != '?')
      invocation.flags.emplace(flagOfCode.at(code)->name, optarg != nullptr ? optarg : "1");
    else if (flagOfCode.contains(optopt))
      throw std::invalid_argument(
          fmt::format("{} {} value", flagOfCode.at(optopt)->name, code == ':' ? "needs a" : "takes no"));
    else
      throw std::invalid_argument(fmt::format("there is no option {}", optopt != 0
                                                                           ? std::string{'-', static_cast<char>(optopt)}
                                                                           : std::string(arguments[optind - 1])));
  }
}

void readSettings(const Subcommand& subcommand, Invocation& invocation) {
  for (const report::Option& option : report::runOptions()) {
    if (!invocation.has(option.flag) && subcommand.takes(option))
      report::applyVariable(option, invocation.settings);
    for (const std::string& value : invocation.values(option.flag)) {
      if (!subcommand.takes(option))
        throw std::invalid_argument(fmt::format("`clarify {}` has no option {}", subcommand.name, option.flag));
      try {
        report::applyOption(option, value, invocation.settings);
      } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(fmt::format("{}: {}", option.flag, error.what()));
      }
    }
  }
}

void requireOperands(const Subcommand& subcommand, const std::vector<std::string>& operands) {
  if (operands.empty() && subcommand.operands != Operands::None)
    throw std::invalid_argument(fmt::format(
        "name the {}, as in `{}`", subcommand.operands == Operands::Program ? "program to run" : "file to read",
        subcommand.examples.at(0)));
  std::size_t most = subcommand.operands == Operands::None      ? 0
                     : subcommand.operands == Operands::OneFile ? 1
                                                                : SIZE_MAX;
  if (operands.size() > most)
    throw std::invalid_argument(fmt::format("`{}` is one argument too many", operands[most]));
}

} // namespace

void CommandLine::parse(std::span<char*> arguments) {
  std::span<char*> operands = readFlags(*subcommand, arguments, invocation);
  bool afterDashes = arguments[arguments.size() - operands.size() - 1] == std::string_view("--");
  if (!operands.empty() && !afterDashes && subcommands().contains(operands[0])) {
    subcommand = &subcommands().at(operands[0]);
    operands = readFlags(*subcommand, operands, invocation);
  }
  invocation.operands.assign(operands.begin(), operands.end());
  if (invocation.has("--help") || invocation.has("--version"))
    return;
  readSettings(*subcommand, invocation);
  requireOperands(*subcommand, invocation.operands);
}

} // namespace clarify::cli

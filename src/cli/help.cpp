#include "cli/help.hpp"

#include "report/option_values.hpp"

#include <fmt/core.h>

namespace clarify::cli {
namespace {

constexpr std::size_t lineWidth = 80;
constexpr std::size_t meaningColumn = 28;

/// Fills lines with the words of `text`. The first line begins with `start`, and the others are indented as far.
std::string wrapped(const std::string& start, std::string_view text) {
  std::string lines = start;
  std::size_t column = start.size();
  for (const std::string& word : report::splitAt(' ', text)) {
    if (column != start.size()) {
      bool fits = column + 1 + word.size() <= lineWidth;
      lines += fits ? " " : '\n' + std::string(start.size(), ' ');
      column = fits ? column + 1 : start.size();
    }
    lines += word;
    column += word.size();
  }
  return lines + '\n';
}

std::string listItem(std::string_view term, std::string_view meaning) {
  return wrapped(fmt::format("  {:<{}}  ", term, meaningColumn - 4), meaning);
}

} // namespace

std::vector<const Subcommand*> publicSubcommands() {
  std::vector<const Subcommand*> listed;
  for (const auto& [name, subcommand] : subcommands())
    if (!subcommand.summary.empty())
      listed.push_back(&subcommand);
  return listed;
}

std::string commandOf(const Subcommand& subcommand) {
  return fmt::format("clarify{}{}", subcommand.name.empty() ? "" : " ", subcommand.name);
}

std::string usageOf(const Subcommand& subcommand) {
  std::string usage = commandOf(subcommand) + " [options]";
  switch (subcommand.operands) {
  case Operands::None: return usage;
  case Operands::OneFile: return fmt::format("{} {}", usage, subcommand.operandName);
  case Operands::Files: return fmt::format("{} {}...", usage, subcommand.operandName);
  case Operands::Program: return usage + " [--] PROGRAM [ARGUMENT...]";
  }
  return usage;
}

std::string usageOf(const Flag& flag) {
  return (flag.letter != 0 ? fmt::format("-{}, ", flag.letter) : "") + flag.name +
         (flag.valueName != nullptr ? fmt::format(" {}", flag.valueName) : "");
}

std::string helpText(const Subcommand& subcommand) {
  std::string text = fmt::format("Usage: {}\n", usageOf(subcommand));
  for (const std::string& paragraph : report::splitAt('\n', subcommand.description))
    text += '\n' + wrapped("", paragraph);
  if (subcommand.name.empty()) {
    text += "\nSubcommands, each with its own --help:\n";
    for (const Subcommand* other : publicSubcommands())
      text += other == &subcommand ? "" : listItem(commandOf(*other), other->summary);
  }
  text += "\nOptions:\n";
  for (const Flag& flag : subcommand.allFlags())
    text += listItem(usageOf(flag), flag.help);
  if (subcommand.name.empty())
    text += "\nChecks:\n" + wrapped("  ", listChecks(availableChecks(), ", "));
  text += "\nExamples:\n";
  for (std::string_view example : subcommand.examples)
    text += fmt::format("  {}\n", example);
  return text;
}

} // namespace clarify::cli

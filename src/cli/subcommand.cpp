#include "cli/subcommand.hpp"

#include "report/option_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace clarify::cli {
namespace {

std::map<std::string_view, Subcommand>& registered() {
  static std::map<std::string_view, Subcommand> byName;
  return byName;
}

} // namespace

std::optional<std::string> Invocation::value(const std::string& flag) const {
  return has(flag) ? std::optional(values(flag).back()) : std::nullopt;
}

std::vector<std::string> Invocation::values(const std::string& flag) const {
  std::vector<std::string> given;
  for (auto [next, end] = flags.equal_range(flag); next != end; ++next)
    given.push_back(next->second);
  return given;
}

std::optional<std::uint64_t> Invocation::number(const std::string& flag, std::uint64_t least,
                                                std::uint64_t most) const {
  try {
    std::optional<std::string> text = value(flag);
    return text ? std::optional(report::parseNumber(*text, least, most)) : std::nullopt;
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(fmt::format("{}: {}", flag, error.what()));
  }
}

bool Subcommand::takes(const report::Option& option) const { return std::ranges::count(runOptions, option.group) != 0; }

std::vector<Flag> Subcommand::allFlags() const {
  std::vector<Flag> all = flags;
  for (const report::Option& option : report::runOptions())
    if (takes(option))
      all.push_back({option.flag, option.valueName, option.help});
  all.push_back({"--help", nullptr, "Show how to use the command", 'h'});
  return all;
}

Registration::Registration(Subcommand subcommand) { registered().emplace(subcommand.name, std::move(subcommand)); }

const std::map<std::string_view, Subcommand>& subcommands() { return registered(); }

} // namespace clarify::cli

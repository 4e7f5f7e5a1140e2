#pragma once

#include "cli/subcommand.hpp"

namespace clarify::cli {

struct CommandLine {
  const Subcommand* subcommand = &subcommands().at("");
  Invocation invocation;

  /// Options may come before a subcommand's name too, and take precedence over their variables. After `--` no word is a
  /// subcommand. Throws std::invalid_argument.
  void parse(std::span<char*> arguments);
};

} // namespace clarify::cli

#pragma once

#include "report/settings.hpp"

#include <span>

namespace clarify::cli {

struct CommandLine {
  enum class Action : std::uint8_t { Run, Help, Version };

  Action action = Action::Run;
  report::Settings settings;
  std::span<char*> program; ///< Its name and arguments, followed in memory by a null pointer.
};

/// Options end at the program's name, and take precedence over their variables. Throws std::invalid_argument.
CommandLine parseCommandLine(std::span<char*> arguments);

std::string helpText();

} // namespace clarify::cli

#pragma once

#include "report/check_names.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace clarify::report {

enum class ColorMode : std::uint8_t { Auto, Always, Never };

/// The options of a run.
struct Settings {
  CheckSet checks = availableChecks();
  std::vector<std::string> reportPaths; ///< Absolute, since the program may change its directory.
  std::optional<int> errorExitCode;
  bool showNotes = false;
  ColorMode color = ColorMode::Auto;

  /// Whether text for stderr is to be coloured.
  bool useColor() const;
};

/// An option of the command, which is also an environment variable.
struct Option {
  const char* flag;
  const char* variable;
  const char* valueName; ///< Null for a switch.
  const char* help;
  bool repeatable; ///< The variable then holds a list, separated by colons.
  /// Throws std::invalid_argument with a sentence for the user.
  void (*apply)(const std::string& value, Settings& settings);
};

std::span<const Option> runOptions();

/// Applies the option's variable, if it is set. Throws std::invalid_argument with a sentence that names it.
void applyVariable(const Option& option, Settings& settings);

/// Names the folder in which the command collects the journals of the program's processes.
inline constexpr const char* journalVariable = "CLARIFY_JOURNAL";

} // namespace clarify::report

#pragma once

#include "report/check_names.hpp"
#include "report/launch_filter.hpp"

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace clarify::report {

enum class ColorMode : std::uint8_t { Auto, Always, Never };

/// The work-item that `--trace` or `--item` names.
struct TracedItem {
  std::string kernel;
  std::array<std::uint64_t, 3> globalId{};
};

/// The options of a run. Paths are absolute, since the program may change its directory, and empty if not given.
struct Settings {
  CheckSet checks = availableChecks();
  LaunchFilter filter;
  bool haltOnError = false;

  std::vector<std::string> reportPaths;
  std::string suppressionsPath;
  std::string newSuppressionsPath;
  bool warningsAsErrors = false;
  std::optional<int> errorExitCode;
  bool showNotes = false;
  ColorMode color = ColorMode::Auto;

  std::string likePath;
  std::string vendor;
  unsigned platformCount = 0; ///< 0 if not given, as is the next.
  unsigned subGroupSize = 0;
  std::optional<TracedItem> trace;
  std::optional<TracedItem> stopItem;
  bool profile = false;

  /// The variables that give another process these settings.
  std::map<std::string, std::string> variables;

  /// Whether text for stderr is to be coloured.
  bool useColor() const;
};

/// A subcommand takes all the options of a group, or none.
enum class OptionGroup : std::uint8_t { Checks, Filters, Halting, Reporting, Device, Inspection, Debugging };

/// An option of the command, which is also an environment variable.
struct Option {
  OptionGroup group;
  const char* flag;
  const char* variable;
  const char* valueName; ///< Null for a switch. A "FILE" is made absolute.
  const char* help;
  bool repeatable; ///< The variable then holds a list, separated by colons.
  void (*apply)(const std::string& value, Settings& settings);
};

std::span<const Option> runOptions();

/// Throws std::invalid_argument with a sentence for the user.
void applyOption(const Option& option, std::string value, Settings& settings);

/// Applies the option's variable, if it is set. Throws std::invalid_argument with a sentence that names it.
void applyVariable(const Option& option, Settings& settings);

/// What the variables of this process say, read once. A wrong one is ignored, with a message.
const Settings& processSettings();

/// Names the folder in which the command collects the journals of the program's processes.
inline constexpr const char* journalVariable = "CLARIFY_JOURNAL";

} // namespace clarify::report

#pragma once

#include "report/settings.hpp"

#include <cstdint>

/// Each subcommand is one file in subcommands/ that describes itself here. The parser, `--help`, the man page and shell
/// completion all work from that description.
namespace clarify::cli {

/// An option that only one subcommand has.
struct Flag {
  const char* name;      ///< "--output"
  const char* valueName; ///< Null for a switch. The shell completes a "FILE" and a "DIR".
  const char* help;
  char letter = 0; ///< 'o' for -o
};

/// What the user asked of a subcommand.
struct Invocation {
  report::Settings settings;
  std::vector<std::string> operands;
  std::multimap<std::string, std::string> flags; ///< By name, in the order given.

  bool has(const std::string& flag) const { return flags.contains(flag); }
  /// The last one given.
  std::optional<std::string> value(const std::string& flag) const;
  std::vector<std::string> values(const std::string& flag) const;
  /// Throws std::invalid_argument.
  std::optional<std::uint64_t> number(const std::string& flag, std::uint64_t least = 0,
                                      std::uint64_t most = UINT64_MAX) const;
};

/// Options end at the name of a `Program`, and may come anywhere among files. Only `None` may be left empty.
enum class Operands : std::uint8_t { None, OneFile, Files, Program };

struct Subcommand {
  std::string_view name; ///< Empty for `clarify PROGRAM`.
  Operands operands;
  std::string_view operandName; ///< Of a file: "CAPTURE"
  std::string_view summary;     ///< For the list of subcommands: a few words, with no full stop. Empty if internal.
  std::string_view description; ///< Sentences, not wrapped. A line break starts a paragraph.
  std::vector<Flag> flags;
  std::vector<report::OptionGroup> runOptions;
  std::vector<std::string_view> examples;
  /// Gives the exit status. An exception is shown as a message and gives 125; std::invalid_argument points to `--help`.
  int (*run)(const Invocation&);

  bool takes(const report::Option& option) const;
  /// Its own, the run options that it takes, and `--help`.
  std::vector<Flag> allFlags() const;
};

/// A variable of this type makes a subcommand known.
struct Registration {
  explicit Registration(Subcommand subcommand);
};

/// By name, so `clarify PROGRAM` is the first.
const std::map<std::string_view, Subcommand>& subcommands();

} // namespace clarify::cli

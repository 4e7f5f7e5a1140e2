#include "cli/help.hpp"

#include <fmt/core.h>

namespace clarify::cli {
namespace {

/// It follows the functions that printCompletion writes, which know the subcommands and their options.
constexpr std::string_view completer = R"script(
_clarify() {
  local word=${COMP_WORDS[COMP_CWORD]} subcommand='' flags takes_program value='' ended='' index
  _clarify_subcommand ''
  for ((index = 1; index < COMP_CWORD; index++)); do
    local each=${COMP_WORDS[index]}
    if [[ $value ]]; then
      [[ $each == = ]] || value=''
    elif [[ ! $ended && $each == -* ]]; then
      [[ $each == -- ]] && ended=1
      _clarify_value "$subcommand" "$each"
    elif [[ ! $ended && ! $subcommand ]] && _clarify_subcommand "$each"; then
      subcommand=$each
    elif [[ $takes_program ]]; then
      declare -F _command_offset >/dev/null && _command_offset "$index"
      return
    fi
  done

  [[ $word == = ]] && word=''
  local choices=()
  case $value in
  FILE) ;;
  DIR) compopt -o dirnames +o default 2>/dev/null ;;
  LIST) choices=(-P "${word%"${word##*[,+]}"}" -W "all none $_clarify_checks" -- "${word##*[,+]}") ;;
  WHEN) choices=(-W 'auto always never' -- "$word") ;;
  ?*) compopt +o default 2>/dev/null ;;
  *)
    if [[ ! $ended && $word == -* ]]; then
      choices=(-W "$flags" -- "$word")
    elif [[ $takes_program && $word != */* ]]; then
      [[ $subcommand$ended ]] || choices=(-W "$_clarify_subcommands")
      [[ $word ]] && choices+=(-c)
      choices+=(-- "$word")
    fi
    ;;
  esac
  COMPREPLY=()
  ((${#choices[@]} == 0)) || mapfile -t COMPREPLY < <(compgen "${choices[@]}")
}
complete -o default -F _clarify clarify
)script";

int printCompletion(const Invocation&) {
  std::string names;
  std::string subcommandCases;
  std::string valueCases;
  for (const Subcommand* subcommand : publicSubcommands()) {
    std::string flags;
    for (const Flag& flag : subcommand->allFlags()) {
      flags += fmt::format(" {}", flag.name);
      std::string letter = flag.letter != 0 ? fmt::format(" | {}:-{}", subcommand->name, flag.letter) : "";
      if (flag.valueName != nullptr)
        valueCases += fmt::format("  {}:{}{}) value='{}' ;;\n", subcommand->name, flag.name, letter, flag.valueName);
    }
    names += fmt::format(" {}", subcommand->name);
    subcommandCases += fmt::format("  '{}') flags='{}' takes_program={} ;;\n", subcommand->name, flags,
                                   subcommand->operands == Operands::Program ? "1" : "");
  }
  fmt::print("# Bash completion for clarify.\n_clarify_subcommands='{}'\n_clarify_checks='{}'\n\n"
             "_clarify_subcommand() {{\n  case $1 in\n{}  *) return 1 ;;\n  esac\n}}\n\n"
             "_clarify_value() {{\n  case $1:$2 in\n{}  esac\n}}\n{}",
             names, listChecks(availableChecks(), " "), subcommandCases, valueCases, completer);
  return 0;
}

const Registration registration({.name = "print-completion", .operands = Operands::None, .run = printCompletion});

} // namespace
} // namespace clarify::cli

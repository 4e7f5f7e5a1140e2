#include "cli/help.hpp"
#include "report/option_values.hpp"

#include <fmt/core.h>

namespace clarify::cli {
namespace {

/// One line of text for roff.
std::string line(std::string_view text) {
  std::string roff = "\\&";
  for (char character : text)
    roff += character == '-'    ? "\\-"
            : character == '\\' ? "\\e"
            : character == '\'' ? "\\(aq"
            : character == '`'  ? "\\(ga"
                                : std::string(1, character);
  return roff + '\n';
}

std::string item(std::string_view term, std::string_view meaning) {
  return fmt::format(".TP\n.B {}{}", line(term), line(meaning));
}

/// Run options are only named, since they have a section of their own.
std::string describe(const Subcommand& subcommand) {
  std::string roff;
  for (const std::string& paragraph : report::splitAt('\n', subcommand.description))
    roff += ".PP\n" + line(paragraph);
  for (const Flag& flag : subcommand.flags)
    roff += item(usageOf(flag), flag.help);
  std::string shared;
  for (const report::Option& option : report::runOptions())
    if (subcommand.takes(option))
      shared += fmt::format("{} {}", shared.empty() ? "Run options:" : ",", option.flag);
  roff += (shared.empty() ? "" : ".PP\n" + line(shared + '.')) + ".PP\n.EX\n";
  for (std::string_view example : subcommand.examples)
    roff += line(fmt::format("$ {}", example));
  return roff + ".EE\n";
}

int printManual(const Invocation&) {
  const Subcommand& main = subcommands().at("");
  std::string roff = fmt::format(
      ".TH CLARIFY 1 \"\" \"Clarify {}\"\n.nr HY 0\n.nh\n.ad l\n.SH NAME\nclarify \\- {}\n.SH SYNOPSIS\n.nf\n",
      CLARIFY_VERSION, main.summary);
  for (const Subcommand* subcommand : publicSubcommands())
    roff += line(usageOf(*subcommand));
  roff += ".fi\n.SH DESCRIPTION\n" + describe(main) + ".SH SUBCOMMANDS\n";
  for (const Subcommand* subcommand : publicSubcommands())
    roff += subcommand == &main ? "" : ".SS " + line(usageOf(*subcommand)) + describe(*subcommand);
  roff += ".SH RUN OPTIONS\nEach also has a variable, which the option overrides.\n";
  for (const report::Option& option : report::runOptions())
    roff += item(usageOf(Flag{option.flag, option.valueName}),
                 fmt::format("{}. The variable is {}.", option.help, option.variable));
  roff += ".SH CHECKS\n";
  for (Check check : allChecks())
    roff += item(checkName(check), fmt::format("{}.", checkSummary(check)));
  fmt::print("{}.SH SEE ALSO\nThe manual, in share/doc/clarify of the installation.\n", roff);
  return 0;
}

const Registration registration({.name = "print-manual", .operands = Operands::None, .run = printManual});

} // namespace
} // namespace clarify::cli

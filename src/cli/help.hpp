#pragma once

#include "cli/subcommand.hpp"

namespace clarify::cli {

/// `clarify PROGRAM` and the subcommands that are meant for users.
std::vector<const Subcommand*> publicSubcommands();

/// "clarify", or "clarify report".
std::string commandOf(const Subcommand& subcommand);
/// "clarify report [options] REPORT..."
std::string usageOf(const Subcommand& subcommand);
/// "-o, --output FILE"
std::string usageOf(const Flag& flag);

std::string helpText(const Subcommand& subcommand);

} // namespace clarify::cli

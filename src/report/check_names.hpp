#pragma once

#include "report/check.hpp"

#include <span>
#include <string>
#include <string_view>

namespace clarify {

std::string_view checkName(Check check);

/// What it finds, in one line.
std::string_view checkSummary(Check check);

/// Those that have a name, in the order of their numbers.
std::span<const Check> allChecks();
/// The same as a set, which is the default.
CheckSet availableChecks();

/// Reads a list such as "none", "api-error,leak" or "-leak". A list that starts with `+` or `-` changes the default;
/// any other starts from nothing. Throws std::invalid_argument with a sentence for the user.
CheckSet parseChecks(std::string_view list);

/// The names, separated by `separator`, or "none".
std::string listChecks(CheckSet checks, std::string_view separator = ",");

} // namespace clarify

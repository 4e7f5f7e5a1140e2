#pragma once

#include "report/check.hpp"

#include <string>
#include <string_view>

namespace clarify {

std::string_view checkName(Check check);

/// The checks that are implemented, and so can be asked for. All are on by default.
CheckSet availableChecks();

/// Reads a list such as "none", "api-error,leak" or "-leak". A list that starts with `+` or `-` changes the default;
/// any other starts from nothing. Throws std::invalid_argument with a sentence for the user.
CheckSet parseChecks(std::string_view list);

/// The names, separated by `separator`, or "none".
std::string listChecks(CheckSet checks, std::string_view separator = ",");

} // namespace clarify

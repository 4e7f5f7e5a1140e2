#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clarify::report {

/// The parts between the separators, empty ones too. There is always at least one.
std::vector<std::string> splitAt(char separator, std::string_view text);

/// A decimal number. Throws std::invalid_argument with a sentence for the user.
std::uint64_t parseNumber(std::string_view text, std::uint64_t least = 0, std::uint64_t most = UINT64_MAX);

} // namespace clarify::report

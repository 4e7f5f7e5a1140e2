#pragma once

#include "support/tokens.hpp"

#include <span>

namespace clarify::reduce {

/// Indented source with one statement on each line, which has the same tokens.
std::string layOut(std::span<const Token> tokens);

} // namespace clarify::reduce

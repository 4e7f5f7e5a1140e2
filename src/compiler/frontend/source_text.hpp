#pragma once

#include <string>
#include <string_view>

namespace clarify::compiler {

/// Source without what editors leave in the files that a program's strings are read from: a byte order mark at the
/// start of any of them, and a final Ctrl-Z.
std::string normalizeSource(std::string_view text);

} // namespace clarify::compiler

#pragma once

#include <string>
#include <string_view>

namespace clarify::compiler {

/// Source as Clang and the reports want it. UTF-16 becomes UTF-8, and what editors and careless lengths leave in each
/// of a program's strings is dropped: byte order marks, NULs and a final Ctrl-Z. Lines keep their numbers.
std::string normalizeSource(std::string_view text);

} // namespace clarify::compiler

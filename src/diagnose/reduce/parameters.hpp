#pragma once

#include "compiler/scalar_type.hpp"
#include "diagnose/command.hpp"

namespace clarify::reduce {

struct Parameter {
  std::string name;                         ///< Empty if macros hide it.
  std::optional<compiler::ScalarType> type; ///< Of a number or a vector, or of what a pointer points to.
};

/// As far as the source spells them out. One for each argument of a launch.
std::vector<Parameter> parametersOf(const diagnose::Command& command);

/// The type of a C array for that many bytes of such values: a half is kept as its bits, and an odd size as bytes.
compiler::ScalarType storedAs(compiler::ScalarType type, std::uint64_t sizeBytes);

/// The type in which the contents of a root read best. Its size divides theirs.
compiler::ScalarType elementTypeOf(const diagnose::Command& command, const std::vector<Parameter>& parameters,
                                   capture::Id root);

} // namespace clarify::reduce

#pragma once

#include "watch/region.hpp"

#include <optional>
#include <string>

namespace clarify::watch {

struct Variable {
  std::string description; ///< "static array `scores`"
  Region bytes;
};

/// The variable around an address of this thread's stack, from the debug information of the functions that led to the
/// current OpenCL call. Without that, the whole frame.
std::optional<Variable> stackVariableAt(std::uint64_t address);

/// From the symbol table. Unless it `maySearch`, it knows only the variables that it has found before.
std::optional<Variable> staticVariableAt(std::uint64_t address, bool maySearch);

} // namespace clarify::watch

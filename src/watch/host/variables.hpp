#pragma once

#include "report/binary.hpp"
#include "watch/region.hpp"

#include <optional>
#include <string>

namespace clarify::watch {

struct Variable {
  using Type = report::Binary::Variable::Type;

  std::string description; ///< "static array `scores`"
  Region bytes;
  Type type = Type::Unknown;
};

/// The variable of at most 8 bytes whose address is given for a kernel's argument.
struct ScalarVariable {
  Variable::Type type = Variable::Type::Unknown;
  std::uint64_t sizeBytes = 0;
  std::uint64_t bits = 0;
};

/// The variable around an address of this thread's stack, from the debug information of the functions that led to the
/// current OpenCL call. Without that, the whole frame.
std::optional<Variable> stackVariableAt(std::uint64_t address);

/// From the symbol table. Unless it `maySearch`, it knows only the variables that it has found before.
std::optional<Variable> staticVariableAt(std::uint64_t address, bool maySearch);

} // namespace clarify::watch

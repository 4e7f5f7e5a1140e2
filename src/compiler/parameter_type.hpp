#pragma once

#include "compiler/module.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace clarify::compiler {

/// Whether a parameter is a struct or a union, or points to one.
inline bool isStruct(const Parameter& parameter) {
  // A struct that has only a typedef name keeps that name, so it is told by not being one of the language's types.
  constexpr std::array scalars = {"char",  "uchar", "short", "ushort", "int",  "uint", "long",
                                  "ulong", "half",  "float", "double", "bool", "void"};
  std::string_view type = parameter.baseTypeName;
  type = type.substr(0, type.find_last_not_of("* 0123456789") + 1);
  return std::find(scalars.begin(), scalars.end(), type) == scalars.end() && !type.starts_with("atomic_") &&
         !type.starts_with("_Atomic");
}

} // namespace clarify::compiler

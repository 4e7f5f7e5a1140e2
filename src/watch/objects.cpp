#include "watch/objects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace clarify::watch {

Region Memory::pixels(const std::size_t* origin, const std::size_t* extent) const {
  return Region::box(origin, extent, rowPitch, slicePitch, elementBytes);
}

Region Memory::pixelsElsewhere(const std::size_t* extent, std::size_t otherRowPitch,
                               std::size_t otherSlicePitch) const {
  constexpr std::array<std::size_t, 3> origin{};
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY && otherSlicePitch != 0)
    return Region::box(origin.data(), extent, otherSlicePitch, 0, elementBytes);
  return Region::box(origin.data(), extent, otherRowPitch, otherSlicePitch, elementBytes);
}

const compiler::Parameter* Kernel::parameter(std::size_t index) const {
  return info && index < info->parameters.size() ? &info->parameters[index] : nullptr;
}

bool isStruct(const compiler::Parameter& parameter) {
  // A struct that has only a typedef name keeps that name, so it is told by not being one of the language's types.
  constexpr std::array scalars = {"char",  "uchar", "short", "ushort", "int",  "uint", "long",
                                  "ulong", "half",  "float", "double", "bool", "void"};
  std::string_view type = parameter.baseTypeName;
  type = type.substr(0, type.find_last_not_of("* 0123456789") + 1);
  return std::find(scalars.begin(), scalars.end(), type) == scalars.end() && !type.starts_with("atomic_") &&
         !type.starts_with("_Atomic");
}

std::string Kernel::argumentName(std::size_t index) const {
  const compiler::Parameter* known = parameter(index);
  return known != nullptr ? fmt::format("argument {} (`{}`)", index, known->name) : fmt::format("argument {}", index);
}

} // namespace clarify::watch

#include "watch/objects.hpp"

#include <fmt/core.h>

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

std::string Kernel::argumentName(std::size_t index) const {
  const compiler::Parameter* known = parameter(index);
  return known != nullptr ? fmt::format("argument {} (`{}`)", index, known->name) : fmt::format("argument {}", index);
}

} // namespace clarify::watch

#include "diagnose/scalar.hpp"

#include <CL/cl_half.h>
#include <fmt/core.h>

#include <array>
#include <bit>
#include <cfloat>
#include <cstring>

namespace clarify::diagnose {

Scalar Scalar::at(const std::byte* place, ScalarType type) {
  Scalar scalar{type};
  // Each with a constant size, which makes it one load.
  switch (type.sizeBytes) {
  case 1: std::memcpy(&scalar.bits, place, 1); break;
  case 2: std::memcpy(&scalar.bits, place, 2); break;
  case 4: std::memcpy(&scalar.bits, place, 4); break;
  default: std::memcpy(&scalar.bits, place, 8); break;
  }
  return scalar;
}

double Scalar::value() const {
  if (type.sizeBytes == sizeof(double))
    return std::bit_cast<double>(bits);
  return type.sizeBytes == sizeof(float) ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                         : cl_half_to_float(static_cast<cl_half>(bits));
}

std::string Scalar::spell() const {
  if (type.isFloat())
    return type.sizeBytes == sizeof(double) ? fmt::format("{}", value())
                                            : fmt::format("{}", static_cast<float>(value()));
  const unsigned unused = 64 - 8 * type.sizeBytes;
  return type.kind == ScalarType::Kind::Signed ? std::to_string(static_cast<std::int64_t>(bits << unused) >> unused)
                                               : std::to_string(bits);
}

std::string nameOf(ScalarType type) {
  const int size = std::countr_zero(type.sizeBytes);
  if (type.isFloat())
    return std::array{"", "half", "float", "double"}.at(size);
  return std::string(type.kind == ScalarType::Kind::Unsigned ? "u" : "") +
         std::array{"char", "short", "int", "long"}.at(size);
}

double epsilonOf(ScalarType type) {
  return type.sizeBytes == sizeof(double) ? DBL_EPSILON : type.sizeBytes == sizeof(float) ? FLT_EPSILON : 0x1p-10;
}

double smallestNormalOf(ScalarType type) {
  return type.sizeBytes == sizeof(double) ? DBL_MIN : type.sizeBytes == sizeof(float) ? FLT_MIN : 0x1p-14;
}

} // namespace clarify::diagnose

#pragma once

#include "diagnose/scalar.hpp"

#include <span>
#include <string>
#include <vector>

namespace clarify::reduce {

/// Bytes, seen as an array of one type whose size divides theirs.
class Elements {
public:
  Elements(std::vector<std::byte> bytes, compiler::ScalarType type) : bytes_(std::move(bytes)), type_(type) {}
  Elements(std::string_view bytes, compiler::ScalarType type);
  /// 1, 2, 3 and so on, converted as C does.
  static Elements counting(std::size_t count, compiler::ScalarType type);

  const std::vector<std::byte>& bytes() const { return bytes_; }
  compiler::ScalarType type() const { return type_; }
  std::size_t size() const { return bytes_.size() / type_.sizeBytes; }
  diagnose::Scalar operator[](std::size_t index) const {
    return diagnose::Scalar::at(&bytes_[index * type_.sizeBytes], type_);
  }

  /// From the first that is not zero to after the last. Empty if there is none.
  std::pair<std::size_t, std::size_t> nonZeroRange() const;
  bool isCounting() const { return bytes_ == counting(size(), type_).bytes_; }

private:
  std::vector<std::byte> bytes_;
  compiler::ScalarType type_;
};

} // namespace clarify::reduce

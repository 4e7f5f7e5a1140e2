#include "diagnose/reduce/elements.hpp"

#include <bit>
#include <cstring>

namespace clarify::reduce {

using compiler::ScalarType;

Elements::Elements(std::string_view bytes, ScalarType type) : type_(type) {
  std::span<const std::byte> view = std::as_bytes(std::span(bytes));
  bytes_.assign(view.begin(), view.end());
}

Elements Elements::counting(std::size_t count, ScalarType type) {
  std::vector<std::byte> bytes(count * type.sizeBytes);
  for (std::uint64_t number = 1; number <= count; number++) {
    std::uint64_t bits = number;
    if (type.isFloat())
      bits = type.sizeBytes == sizeof(double) ? std::bit_cast<std::uint64_t>(static_cast<double>(number))
                                              : std::bit_cast<std::uint32_t>(static_cast<float>(number));
    std::memcpy(&bytes[(number - 1) * type.sizeBytes], &bits, type.sizeBytes);
  }
  return {std::move(bytes), type};
}

std::pair<std::size_t, std::size_t> Elements::nonZeroRange() const {
  std::size_t first = 0;
  std::size_t last = size();
  while (last > 0 && (*this)[last - 1].bits == 0)
    last--;
  while (first < last && (*this)[first].bits == 0)
    first++;
  return {first, last};
}

} // namespace clarify::reduce

#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>

namespace clarify::runtime {

/// Short numbers for the differences between the two records of a cell. In a stencil, all cells have one of a few.
/// Thread-safe.
class Differences {
public:
  /// Zero if there is no room. `difference` is not zero, and `mask` is the highest number, one less than a power of
  /// two.
  std::uint64_t numberOf(std::uint64_t difference, std::uint64_t mask) {
    mask = std::min<std::uint64_t>(mask, values_.size() - 1);
    const std::uint64_t hash = (difference ^ difference >> 24) * 0x9e3779b97f4a7c15 >> 48;
    for (unsigned probe = 0; probe < mostProbes; ++probe) {
      const std::uint64_t number = (hash + probe) & mask;
      std::uint64_t held = values_[number].load(std::memory_order_acquire);
      if (held == difference || (held == 0 && number != 0 &&
                                 (values_[number].compare_exchange_strong(held, difference) || held == difference)))
        return number;
    }
    return 0;
  }

  std::uint64_t operator[](std::uint64_t number) const { return values_[number].load(std::memory_order_acquire); }

private:
  static constexpr unsigned mostProbes = 8;

  std::array<std::atomic<std::uint64_t>, 512> values_{};
};

} // namespace clarify::runtime

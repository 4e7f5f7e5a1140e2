#pragma once

#include "report/finding.hpp"

#include <bit>
#include <vector>

namespace clarify::watch {

/// Rations a costly inspection. A line of the program that is wrong is nearly always wrong the first times it runs, so
/// each call site gets those, and ever rarer turns after them. The cost per call tends to nothing.
class Budget {
public:
  enum class Turn : std::uint8_t { Skipped, Due, First };

  /// One call may ask for several objects, each of which is then `First` if there are no more than `firstUses`.
  Turn take(report::CallSite site, std::uint64_t firstUses = 1) {
    auto index = static_cast<std::size_t>(site);
    if (index >= uses_.size())
      uses_.resize(index + 1);
    std::uint64_t uses = ++uses_[index];
    return uses <= firstUses ? Turn::First : uses <= earlyUses || std::has_single_bit(uses) ? Turn::Due : Turn::Skipped;
  }
  bool spend(report::CallSite site) { return take(site) != Turn::Skipped; }

private:
  static constexpr std::uint64_t earlyUses = 16;
  std::vector<std::uint64_t> uses_;
};

} // namespace clarify::watch

#pragma once

#include "report/finding.hpp"

#include <bit>
#include <vector>

namespace clarify::watch {

/// Rations a costly inspection. A line of the program that is wrong is nearly always wrong the first times it runs, so
/// each call site gets those, and ever rarer turns after them. The cost per call tends to nothing.
class Budget {
public:
  bool spend(report::CallSite site) {
    auto index = static_cast<std::size_t>(site);
    if (index >= uses_.size())
      uses_.resize(index + 1);
    std::uint64_t uses = ++uses_[index];
    return uses <= firstTurns || std::has_single_bit(uses);
  }

private:
  static constexpr std::uint64_t firstTurns = 16;
  std::vector<std::uint64_t> uses_;
};

} // namespace clarify::watch

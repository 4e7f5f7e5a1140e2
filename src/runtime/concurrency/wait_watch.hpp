#pragma once

#include "runtime/concurrency/stamps.hpp"
#include "runtime/launch/findings.hpp"

#include <unordered_map>

namespace clarify::runtime {

/// A loop that waits, or never ends.
struct Hang {
  std::uint64_t stamp = 0;
  std::uint64_t awaited = 0; ///< The stamp of the work-item that it waits for, or 0.
  bool isAcrossGroups = false;
  bool stuck = false;

  auto operator<=>(const Hang&) const = default;
};

/// By site.
using Hangs = std::map<std::uint32_t, Hang>;

/// One worker's part of the hang check: who last changed each place that is waited on.
class WaitWatch {
public:
  explicit WaitWatch(const Stamps& stamps) : stamps_(stamps) {}

  void signal(std::uint64_t address, std::uint64_t stamp) { lastSignals_[address] = stamp; }
  void wait(std::uint32_t site, std::uint64_t address, std::uint64_t stamp, bool trustsGroupOrder);
  void stuck(std::uint32_t site, std::uint64_t stamp) {
    Hang& hang = hangs_[site];
    if (!hang.awaited || hang.isAcrossGroups)
      hang = {stamp};
    hang.stuck = true;
  }

  const Hangs& hangs() const { return hangs_; }

private:
  const Stamps& stamps_;
  std::unordered_map<std::uint64_t, std::uint64_t> lastSignals_;
  Hangs hangs_;
};

report::Finding describeHang(const FaultContext& context, const Stamps& stamps, std::uint32_t site, const Hang& hang);

} // namespace clarify::runtime

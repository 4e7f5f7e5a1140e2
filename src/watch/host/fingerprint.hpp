#pragma once

#include "watch/budget.hpp"
#include "watch/region.hpp"

namespace clarify::watch {

/// Tells whether host memory has changed.
class Fingerprint {
public:
  /// Hashes all of the bytes on a first turn, up to 1 MiB or a 64th of them on a later one, and else 4 KiB, which takes
  /// a fraction of a microsecond. Samples are evenly spread, the first and the last bytes among them.
  explicit Fingerprint(const Region& bytes, Budget::Turn turn = Budget::Turn::Skipped);

  /// Memory that no longer exists has changed.
  bool hasChanged() const;
  /// Hashes no more than a skipped turn does.
  bool hasChangedAtAGlance() const;

private:
  std::uint64_t hash(std::uint64_t hashedBytes) const;

  Region bytes_;
  std::uint64_t hashedBytes_;
  std::uint64_t glance_;
  std::uint64_t hash_;
};

} // namespace clarify::watch

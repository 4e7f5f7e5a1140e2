#pragma once

#include "watch/region.hpp"

namespace clarify::watch {

/// Tells whether host memory has changed.
class Fingerprint {
public:
  /// Unless `thorough`, only samples of a large region are taken, so that the cost does not grow with its size.
  Fingerprint(const Region& bytes, bool thorough);

  /// Memory that no longer exists has changed.
  bool hasChanged() const;

private:
  std::uint64_t hash() const;

  Region bytes_;
  bool whole_;
  std::uint64_t hash_;
};

} // namespace clarify::watch

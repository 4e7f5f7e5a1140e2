#pragma once

#include "watch/region.hpp"

namespace clarify::watch {

/// Tells whether host memory has changed.
class Fingerprint {
public:
  /// What may be hashed on every call, in a fraction of a microsecond.
  static constexpr std::uint64_t glanceBytes = 4096;
  /// What may be hashed now and then beside a transfer, without adding much to its time.
  static std::uint64_t lookBytes(const Region& bytes);

  /// Of a region larger than `hashedBytes` it takes evenly spread samples, the first and the last bytes among them.
  explicit Fingerprint(const Region& bytes, std::uint64_t hashedBytes = glanceBytes);

  /// Memory that no longer exists has changed.
  bool hasChanged() const;

private:
  std::uint64_t hash() const;

  Region bytes_;
  std::uint64_t samples_; ///< 0 for all of it.
  std::uint64_t hash_;
};

} // namespace clarify::watch

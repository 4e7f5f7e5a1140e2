#pragma once

#include "runtime/launch/launch.hpp"
#include "support/volume.hpp"

#include <span>

/// Copies and fills of boxes of bytes. A box's extent is bytes by rows by slices. Large ones are spread over the
/// workers.
namespace clarify::runtime {

/// Where a box lies. Its rows are in ascending order and do not overlap.
struct Placement {
  std::byte* start = nullptr;
  std::uint64_t rowPitchBytes = 0;
  std::uint64_t slicePitchBytes = 0;
  BufferShadow* shadow = nullptr; ///< Of the buffer that it is in. Copies and fills keep it up to date.
};

/// A plain run of bytes. The runtime never writes through the placement of a source.
inline Placement placeAt(const void* start) { return {static_cast<std::byte*>(const_cast<void*>(start))}; }

/// The value that a fill repeats. Its size is a power of two.
class Pattern {
public:
  static constexpr std::size_t maxBytes = 128;

  Pattern(const void* bytes, std::size_t sizeBytes);
  std::span<const std::byte> bytes() const { return {bytes_.data(), sizeBytes_}; }

private:
  std::array<std::byte, maxBytes> bytes_{};
  std::size_t sizeBytes_;
};

void copyBox(const Placement& to, const Placement& from, const Size3& extent);
void fillBox(const Placement& to, const Size3& extent, const Pattern& pattern);

/// Reports results in the box that come from uninitialised values. The host is given them at `site`.
void checkReadBack(const Placement& from, const Size3& extent, report::CallSite site);

/// The same for a map. Which bytes the host writes is not seen, so if it may write, all count as written.
void followMap(const Placement& mapped, std::size_t sizeBytes, bool reads, bool writes, report::CallSite site);

/// Whether two boxes of the same extent have a byte in common.
bool boxesOverlap(const Placement& first, const Placement& second, const Size3& extent);

} // namespace clarify::runtime

#pragma once

#include "capture/records.hpp"

namespace clarify::capture {

/// Where the bytes of one end of a transfer lie. Both ends have the same `rowBytes`, `rows` and `slices`.
struct Rows {
  std::uint64_t start = 0;
  std::uint64_t rowBytes = 0;
  std::uint64_t rows = 1; ///< In each slice. The layers of a 1D image array count as rows.
  std::uint64_t slices = 1;
  std::uint64_t rowPitch = 0;
  std::uint64_t slicePitch = 0;

  std::uint64_t startOf(std::uint64_t row, std::uint64_t slice) const {
    return start + row * rowPitch + slice * slicePitch;
  }
  std::uint64_t end() const { return startOf(rows - 1, slices - 1) + rowBytes; }
  std::uint64_t span() const { return end() - start; }
};

/// The objects at the ends of a transfer; null for the host, and for the source of a fill.
struct Ends {
  const Memory* source = nullptr;
  const Memory* destination = nullptr;
};

/// Counted from the start of the object's root, or from the host pointer. Nothing for arguments that the API refuses:
/// an empty region, rows that overlap, or bytes outside the object.
std::optional<Rows> sourceRowsOf(const Transfer& transfer, Ends ends);
std::optional<Rows> destinationRowsOf(const Transfer& transfer, Ends ends);

/// Whichever end is the host's. `Begin::host` and `End::host` hold the `span()` bytes from its `start`.
std::optional<Rows> hostRowsOf(const Transfer& transfer, Ends ends);

/// Whether it has the ends that its kind needs, each with rows, and a fill has a pattern that fits.
bool isWellFormed(const Transfer& transfer, Ends ends);

/// From the image's first byte to its last. Nothing for an image that cannot exist.
std::optional<std::uint64_t> spanOf(const Image& image);

/// A `Map` with the pitches that it returned.
Transfer withMappedPitches(Transfer map, const End& end);

inline Id rootOf(const Memory& memory) { return memory.parent != 0 ? memory.parent : memory.id; }

} // namespace clarify::capture

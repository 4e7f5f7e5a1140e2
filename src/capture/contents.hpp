#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace clarify::capture {

/// Contents are cut into chunks of this size; only the last may be shorter.
inline constexpr std::size_t chunkBytes = std::size_t{128} << 10;

inline std::span<const std::byte> chunkAt(std::span<const std::byte> bytes, std::size_t offset) {
  return bytes.subspan(offset, std::min(chunkBytes, bytes.size() - offset));
}

/// XXH3, 128 bits.
struct Hash {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  auto operator<=>(const Hash&) const = default;
};

struct HashHasher {
  std::size_t operator()(const Hash& hash) const { return hash.low ^ hash.high; }
};

Hash hashOf(std::span<const std::byte> bytes);

struct Chunk {
  Hash hash;
  std::size_t sizeBytes = 0;
  std::shared_ptr<const std::byte[]> data; ///< Null in what `Writer::store` returns.

  std::span<const std::byte> bytes() const { return {data.get(), sizeBytes}; }
};

/// Bytes that are cheap to copy and to compare. They stay valid when their reader has gone on, or gone.
struct Contents {
  std::vector<std::shared_ptr<const Chunk>> chunks; ///< Chunk `i` starts at `i * chunkBytes`.

  static Contents of(std::span<const std::byte> bytes);

  std::uint64_t sizeBytes() const;
  /// `out` has room for `sizeBytes()`.
  void copyTo(std::byte* out) const;
  std::vector<std::byte> bytes() const;
  bool operator==(const Contents& other) const;
};

} // namespace clarify::capture

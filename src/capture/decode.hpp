#pragma once

#include "capture/records.hpp"

#include <unordered_map>

namespace clarify::capture {

using ChunkTable = std::unordered_map<Hash, std::shared_ptr<const Chunk>, HashHasher>;

struct NewChunk {
  Chunk chunk; ///< Without its bytes.
  std::optional<std::uint32_t> slot;
};

struct Forget {
  std::vector<Hash> chunks;
};

/// Empty for a kind of record that a later release has added.
using Decoded = std::variant<std::monostate, NewChunk, Forget, Record>;

/// Safe with any bytes, which must be aligned to 8. Throws FormatError.
Decoded decode(std::span<const std::byte> bytes, const ChunkTable& chunks);

} // namespace clarify::capture

#include "diagnose/replica.hpp"

#include "support/rounding.hpp"

#include <cstring>
#include <utility>

namespace clarify::diagnose {

using capture::chunkBytes;

Replica::Replica(std::uint64_t sizeBytes, bool isInitialized)
    : memory_(sizeBytes), shadow_(memory_.data(), sizeBytes, isInitialized), held_(ceilDivide(sizeBytes, chunkBytes)) {}

const std::byte* Replica::gaps() {
  if (shadow_.stillHasGaps())
    shadow_.prepareLaunch(false);
  return shadow_.hasGaps() ? shadow_.shadowOf(data()) : nullptr;
}

void Replica::load(const capture::Contents& contents) {
  for (std::size_t index = 0; index < held_.size(); ++index) {
    const capture::Chunk& chunk = *contents.chunks[index];
    if (std::exchange(held_[index], chunk.hash) != chunk.hash)
      std::memcpy(data() + index * chunkBytes, chunk.data.get(), chunk.sizeBytes);
  }
}

void Replica::touch(std::uint64_t begin, std::uint64_t end) {
  for (std::size_t index = begin / chunkBytes; index < held_.size() && index * chunkBytes < end; ++index)
    held_[index].reset();
}

bool Replica::equals(const capture::Contents& contents) {
  for (std::size_t index = 0; index < held_.size(); ++index) {
    const capture::Chunk& chunk = *contents.chunks[index];
    if (held_[index] ? held_[index] != chunk.hash
                     : std::memcmp(data() + index * chunkBytes, chunk.data.get(), chunk.sizeBytes) != 0)
      return false;
    held_[index] = chunk.hash;
  }
  return true;
}

} // namespace clarify::diagnose

#include "capture/contents.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

namespace clarify::capture {

void hashWithAvx2(const void* bytes, std::size_t size, std::uint64_t& low, std::uint64_t& high);

Hash hashOf(std::span<const std::byte> bytes) {
  if (Hash hash; __builtin_cpu_supports("avx2")) {
    hashWithAvx2(bytes.data(), bytes.size(), hash.low, hash.high);
    return hash;
  }
  XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

Contents Contents::of(std::span<const std::byte> bytes) {
  Contents contents;
  for (std::size_t offset = 0; offset < bytes.size(); offset += chunkBytes) {
    std::span<const std::byte> part = chunkAt(bytes, offset);
    std::shared_ptr<std::byte[]> data(new std::byte[part.size()]);
    std::ranges::copy(part, data.get());
    contents.chunks.push_back(std::make_shared<Chunk>(hashOf(part), part.size(), std::move(data)));
  }
  return contents;
}

std::uint64_t Contents::sizeBytes() const {
  return chunks.empty() ? 0 : (chunks.size() - 1) * chunkBytes + chunks.back()->sizeBytes;
}

void Contents::copyTo(std::byte* out) const {
  for (const auto& chunk : chunks)
    out = std::ranges::copy(chunk->bytes(), out).out;
}

std::vector<std::byte> Contents::bytes() const {
  std::vector<std::byte> all(sizeBytes());
  copyTo(all.data());
  return all;
}

bool Contents::operator==(const Contents& other) const {
  return std::ranges::equal(chunks, other.chunks, [](auto& left, auto& right) { return left->hash == right->hash; });
}

} // namespace clarify::capture

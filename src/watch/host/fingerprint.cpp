#include "watch/host/fingerprint.hpp"

#include "watch/host/address_space.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

namespace clarify::watch {
namespace {

constexpr std::uint64_t sampleBytes = 256;
constexpr std::uint64_t glanceBytes = 4096;

std::uint64_t bytesToHash(std::uint64_t sizeBytes, Budget::Turn turn) {
  switch (turn) {
  case Budget::Turn::First: return sizeBytes;
  case Budget::Turn::Due: return std::min(sizeBytes, std::max<std::uint64_t>(1 << 20, sizeBytes / 64));
  default: return std::min(sizeBytes, glanceBytes);
  }
}

} // namespace

Fingerprint::Fingerprint(const Region& bytes, Budget::Turn turn)
    : bytes_(bytes), hashedBytes_(bytesToHash(bytes.sizeBytes(), turn)), glance_(hash(glanceBytes)),
      hash_(hashedBytes_ > glanceBytes ? hash(hashedBytes_) : glance_) {}

bool Fingerprint::hasChanged() const { return hash(hashedBytes_) != hash_; }

bool Fingerprint::hasChangedAtAGlance() const { return hash(glanceBytes) != glance_; }

std::uint64_t Fingerprint::hash(std::uint64_t hashedBytes) const {
  std::uint64_t hash = 0;
  if (!exists(bytes_))
    return hash;
  if (bytes_.sizeBytes() <= hashedBytes) {
    for (std::uint64_t row = 0; row < bytes_.rowCount(); ++row)
      hash = XXH3_64bits_withSeed(bytesAt(bytes_.rowStart(row)), bytes_.rowBytes(), hash);
    return hash;
  }
  std::uint64_t samples = hashedBytes / sampleBytes;
  std::uint64_t length = std::min(sampleBytes, bytes_.rowBytes());
  for (std::uint64_t sample = 0; sample < samples; ++sample) {
    std::uint64_t row = (bytes_.rowCount() - 1) * sample / (samples - 1);
    std::uint64_t offset = (bytes_.rowBytes() - length) * sample / (samples - 1);
    hash = XXH3_64bits_withSeed(bytesAt(bytes_.rowStart(row) + offset), length, hash);
  }
  return hash;
}

} // namespace clarify::watch

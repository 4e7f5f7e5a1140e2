#include "watch/host/fingerprint.hpp"

#include "watch/host/address_space.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

namespace clarify::watch {
namespace {

constexpr std::uint64_t sampleBytes = 256;

} // namespace

std::uint64_t Fingerprint::lookBytes(const Region& bytes) {
  return std::max<std::uint64_t>(1 << 20, bytes.sizeBytes() / 32);
}

Fingerprint::Fingerprint(const Region& bytes, std::uint64_t hashedBytes)
    : bytes_(bytes), samples_(bytes.sizeBytes() <= hashedBytes ? 0 : hashedBytes / sampleBytes), hash_(hash()) {}

bool Fingerprint::hasChanged() const { return hash() != hash_; }

std::uint64_t Fingerprint::hash() const {
  std::uint64_t hash = 0;
  if (!exists(bytes_))
    return hash;
  if (samples_ == 0) {
    for (std::uint64_t row = 0; row < bytes_.rowCount(); ++row)
      hash = XXH3_64bits_withSeed(bytesAt(bytes_.rowStart(row)), bytes_.rowBytes(), hash);
    return hash;
  }
  std::uint64_t length = std::min(sampleBytes, bytes_.rowBytes());
  for (std::uint64_t sample = 0; sample < samples_; ++sample) {
    std::uint64_t row = (bytes_.rowCount() - 1) * sample / (samples_ - 1);
    std::uint64_t offset = (bytes_.rowBytes() - length) * sample / (samples_ - 1);
    hash = XXH3_64bits_withSeed(bytesAt(bytes_.rowStart(row) + offset), length, hash);
  }
  return hash;
}

} // namespace clarify::watch

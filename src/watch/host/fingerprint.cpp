#include "watch/host/fingerprint.hpp"

#include "watch/host/address_space.hpp"
#include "watch/host/heap.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

namespace clarify::watch {
namespace {

constexpr std::uint64_t samples = 32;
constexpr std::uint64_t sampleBytes = 64;
constexpr std::uint64_t alwaysWholeBytes = 4096;
constexpr std::uint64_t neverWholeBytes = 64 << 20;

} // namespace

Fingerprint::Fingerprint(const Region& bytes, bool thorough)
    : bytes_(bytes), whole_(bytes.sizeBytes() <= (thorough ? neverWholeBytes : alwaysWholeBytes)), hash_(hash()) {}

bool Fingerprint::hasChanged() const { return hash() != hash_; }

std::uint64_t Fingerprint::hash() const {
  std::uint64_t hash = 0;
  if (!heap::surelyHolds(bytes_) && !isMapped(bytes_))
    return hash;
  if (whole_) {
    for (std::uint64_t row = 0; row < bytes_.rowCount(); ++row)
      hash = XXH3_64bits_withSeed(bytesAt(bytes_.rowStart(row)), bytes_.rowBytes(), hash);
    return hash;
  }
  std::uint64_t length = std::min(sampleBytes, bytes_.rowBytes());
  for (std::uint64_t sample = 0; sample < samples; ++sample) {
    std::uint64_t row = (bytes_.rowCount() - 1) * sample / (samples - 1);
    std::uint64_t offset = (bytes_.rowBytes() - length) * sample / (samples - 1);
    hash = XXH3_64bits_withSeed(bytesAt(bytes_.rowStart(row) + offset), length, hash);
  }
  return hash;
}

} // namespace clarify::watch

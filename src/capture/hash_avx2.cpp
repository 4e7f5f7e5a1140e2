// Compiled for AVX2, where the same hash takes half the time.

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace clarify::capture {

void hashWithAvx2(const void* bytes, size_t size, uint64_t& low, uint64_t& high) {
  XXH128_hash_t hash = XXH3_128bits(bytes, size);
  low = hash.low64;
  high = hash.high64;
}

} // namespace clarify::capture

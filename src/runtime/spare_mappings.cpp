#include "runtime/spare_mappings.hpp"

#include <sys/mman.h>

#include <array>
#include <atomic>
#include <new>

namespace clarify::runtime::spare_mappings {
namespace {

constexpr std::size_t mostKeptBytes = 72 << 20;

/// What a spare mapping begins with.
struct Spare {
  std::size_t sizeBytes;
};

std::array<std::atomic<Spare*>, 4> spares;

void release(Spare* spare) {
  if (spare)
    munmap(spare, spare->sizeBytes);
}

} // namespace

void keep(void* start, std::size_t sizeBytes) {
  auto* spare = new (start) Spare{sizeBytes};
  if (sizeBytes <= mostKeptBytes)
    for (std::size_t i = 0; i < spares.size() && spare; ++i)
      spare = spares[i].exchange(spare);
  release(spare);
}

void* take(std::size_t sizeBytes) {
  for (std::atomic<Spare*>& place : spares) {
    Spare* spare = place.exchange(nullptr);
    if (spare && spare->sizeBytes == sizeBytes)
      return spare;
    release(place.exchange(spare));
  }
  for (std::atomic<Spare*>& place : spares)
    release(place.exchange(nullptr));
  return nullptr;
}

} // namespace clarify::runtime::spare_mappings

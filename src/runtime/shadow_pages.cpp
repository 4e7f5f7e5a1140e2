#include "runtime/shadow_pages.hpp"

#include "runtime/allocation.hpp"
#include "support/rounding.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <span>
#include <utility>

namespace clarify::runtime {
namespace {

constexpr std::size_t leastMappedBytes = ShadowPages::leastMappedBytes;
constexpr std::size_t pageBytes = 4096;
/// A process may have only so many mappings.
constexpr std::size_t mostPieces = 64;
/// Up to this size, new pages cost more time than old ones cost memory.
constexpr std::size_t mostReusedBytes = 32 << 20;

/// Mappings that wait for the next shadow of their size, which each holds in its first bytes.
std::array<std::atomic<std::byte*>, 2> idleMappings{};
std::atomic<unsigned> idleTurn = 0;

/// Gives zeros. Throws std::bad_alloc.
std::byte* allocate(std::size_t sizeBytes) {
  const std::size_t allocatedBytes = sizeBytes + Allocation::slackBytes;
  void* block = sizeBytes < leastMappedBytes ? std::calloc(1, allocatedBytes)
                                             : mmap(nullptr, allocatedBytes, PROT_READ | PROT_WRITE,
                                                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (!block || block == MAP_FAILED)
    throw std::bad_alloc();
  return static_cast<std::byte*>(block);
}

/// Puts zeros that take no memory in the place of a mapping's pages.
bool mapZeros(std::byte* start, std::size_t sizeBytes) {
  return mmap(start, sizeBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1,
              0) != MAP_FAILED;
}

/// The same for a pattern of whole pages: one small file is mapped again and again, and a page is copied when it is
/// written.
bool mapRepeated(std::byte* start, std::size_t sizeBytes, std::span<const std::byte> pattern) {
  const std::size_t pieceBytes = roundUp(ceilDivide(sizeBytes, mostPieces), pattern.size());
  const int file = memfd_create("clarify-shadow", MFD_CLOEXEC);
  if (file < 0)
    return false;
  bool succeeds = true;
  for (std::size_t done = 0; succeeds && done < pieceBytes; done += pattern.size())
    succeeds = std::cmp_equal(write(file, pattern.data(), pattern.size()), pattern.size());
  for (std::size_t done = 0; succeeds && done < sizeBytes; done += pieceBytes)
    succeeds = mmap(start + done, std::min(pieceBytes, sizeBytes - done), PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_NORESERVE | MAP_FIXED, file, 0) != MAP_FAILED;
  close(file);
  return succeeds;
}

bool isUniform(const std::byte* bytes, std::size_t sizeBytes) {
  return std::memcmp(bytes, bytes + 1, sizeBytes - 1) == 0;
}

void unmap(std::byte* mapping, std::size_t sizeBytes) { munmap(mapping, sizeBytes + Allocation::slackBytes); }

std::size_t sizeOfIdle(const std::byte* mapping) {
  std::size_t sizeBytes = 0;
  std::memcpy(&sizeBytes, mapping, sizeof sizeBytes);
  return sizeBytes;
}

void keepIdle(std::byte* mapping, std::size_t sizeBytes) {
  std::memcpy(mapping, &sizeBytes, sizeof sizeBytes);
  for (std::atomic<std::byte*>& place : idleMappings)
    if (std::byte* none = nullptr; place.compare_exchange_strong(none, mapping))
      return;
  if (std::byte* old = idleMappings[idleTurn++ % idleMappings.size()].exchange(mapping))
    unmap(old, sizeOfIdle(old));
}

std::byte* takeIdle(std::size_t sizeBytes) {
  for (std::atomic<std::byte*>& place : idleMappings)
    if (std::byte* mapping = place.exchange(nullptr)) {
      if (sizeOfIdle(mapping) == sizeBytes)
        return mapping;
      keepIdle(mapping, sizeOfIdle(mapping));
    }
  return nullptr;
}

} // namespace

std::size_t countLeadingZeros(const std::byte* bytes, std::size_t sizeBytes) {
  static constexpr std::array<std::byte, 1024> zeros{};
  for (std::size_t done = 0; done < sizeBytes; done += zeros.size())
    if (std::memcmp(bytes + done, zeros.data(), std::min(zeros.size(), sizeBytes - done)) != 0)
      return done;
  return sizeBytes;
}

ShadowPages::ShadowPages(std::size_t sizeBytes) : sizeBytes_(sizeBytes), data_(allocate(sizeBytes)) {}

ShadowPages::ShadowPages(std::size_t sizeBytes, int byte)
    : sizeBytes_(sizeBytes), isReusable_(sizeBytes >= leastMappedBytes && sizeBytes <= mostReusedBytes) {
  data_ = isReusable_ ? takeIdle(sizeBytes) : nullptr;
  if (!data_) {
    data_ = allocate(sizeBytes);
    if (sizeBytes >= leastMappedBytes)
      madvise(data_, sizeBytes, MADV_HUGEPAGE);
  }
  std::memset(data_, byte, sizeBytes);
}

ShadowPages::~ShadowPages() {
  if (sizeBytes_ < leastMappedBytes)
    std::free(data_);
  else if (isReusable_)
    keepIdle(data_, sizeBytes_);
  else
    unmap(data_, sizeBytes_);
}

void ShadowPages::fill(std::size_t start, std::size_t end, int byte) {
  std::size_t first = end;
  std::size_t last = end;
  if (end - start >= std::max(leastMappedBytes, sizeBytes_ / mostPieces)) {
    first = roundUp(start, pageBytes);
    last = end / pageBytes * pageBytes;
    isReusable_ = false;
    std::array<std::byte, pageBytes> page{};
    page.fill(static_cast<std::byte>(byte));
    if (!(byte == 0 ? mapZeros(data_ + first, last - first) : mapRepeated(data_ + first, last - first, page)))
      first = last;
  }
  std::memset(data_ + start, byte, first - start);
  std::memset(data_ + last, byte, end - last);
}

void ShadowPages::trim() {
  if (sizeBytes_ <= mostReusedBytes)
    return;
  trimRuns();
  foldPattern();
}

void ShadowPages::trimRuns() {
  for (std::size_t start = 0, end = 0; start + pageBytes <= sizeBytes_; start = std::max(end, start + pageBytes)) {
    const std::byte byte = data_[start];
    for (end = start; end + pageBytes <= sizeBytes_ && data_[end] == byte && isUniform(data_ + end, pageBytes);)
      end += pageBytes;
    if (end - start < sizeBytes_ / mostPieces)
      continue;
    fill(start, end, static_cast<int>(byte));
    // Kernels will read these zeros, and would take a fault for each small page.
    if (byte == std::byte{0})
      madvise(data_ + start, end - start, MADV_HUGEPAGE);
  }
}

/// Looks for the pattern some way in, since the first rows are often a border.
void ShadowPages::foldPattern() {
  constexpr std::size_t sampleBytes = 64 << 10;
  const std::size_t sample = sizeBytes_ / 4 / pageBytes * pageBytes;
  if (isUniform(data_ + sample, sampleBytes))
    return;
  std::size_t period = pageBytes;
  const auto repeats = [&](std::size_t offset, std::size_t sizeBytes) {
    return std::memcmp(data_ + offset, data_ + offset + period, sizeBytes) == 0;
  };
  for (; !repeats(sample, sampleBytes); period += pageBytes)
    if (period >= sizeBytes_ / 8)
      return;
  std::size_t start = sample;
  std::size_t end = sample + period;
  while (start > 0 && repeats(start - pageBytes, pageBytes))
    start -= pageBytes;
  while (end + pageBytes <= sizeBytes_ && repeats(end - period, pageBytes))
    end += pageBytes;
  if (end - start >= std::max(2 * period, sizeBytes_ / 8))
    mapRepeated(data_ + start, end - start, {data_ + start, period});
}

} // namespace clarify::runtime

#include "runtime/allocation.hpp"

#include "compiler/device_limits.hpp"
#include "runtime/machine.hpp"
#include "runtime/spare_mappings.hpp"
#include "support/rounding.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

namespace clarify::runtime {
namespace {

constexpr std::size_t hugePageBytes = 2 << 20;

/// Buffers that all began on a huge page would compete for the same cache sets at equal indices.
constexpr std::size_t staggerBytes = 4096 + 640;
constexpr std::size_t staggerSteps = 16;

std::atomic<std::uint64_t> bytesInUse = 0;
std::atomic<std::size_t> largeAllocations = 0;

std::byte* alignUp(void* address, std::size_t alignmentBytes) {
  return static_cast<std::byte*>(address) + (-reinterpret_cast<std::uintptr_t>(address) & (alignmentBytes - 1));
}

} // namespace

std::uint64_t deviceMemoryBytes() {
  static const std::uint64_t bytes = usableMemoryBytes() / 4 * 3 / hugePageBytes * hugePageBytes;
  return bytes;
}

std::uint64_t maxAllocationBytes() { return deviceMemoryBytes() / 2; }

Allocation::Allocation(std::size_t sizeBytes, std::size_t alignmentBytes, Contents contents)
    : sizeBytes_(sizeBytes), contents_(contents) {
  alignmentBytes = std::max<std::size_t>(alignmentBytes, limits::baseAlignmentBytes);
  std::uint64_t inUse = bytesInUse.fetch_add(sizeBytes);
  if (inUse + sizeBytes <= deviceMemoryBytes()) {
    if (sizeBytes < hugePageBytes)
      allocateOnHeap(alignmentBytes);
    else
      allocateOnHugePages(alignmentBytes);
  }
  if (!data_) {
    bytesInUse -= sizeBytes;
    throw OutOfDeviceMemory(sizeBytes, inUse);
  }
}

Allocation::~Allocation() {
  if (mappedBytes_ == 0)
    std::free(block_);
  else if (contents_ == Contents::Any)
    spare_mappings::keep(block_, mappedBytes_);
  else
    munmap(block_, mappedBytes_);
  bytesInUse -= sizeBytes_;
}

void Allocation::allocateOnHeap(std::size_t alignmentBytes) {
  block_ = std::calloc(1, alignmentBytes + sizeBytes_ + slackBytes);
  if (block_)
    data_ = alignUp(block_, alignmentBytes);
}

void Allocation::allocateOnHugePages(std::size_t alignmentBytes) {
  std::size_t offsetBytes = largeAllocations++ % staggerSteps * staggerBytes / alignmentBytes * alignmentBytes;
  std::size_t usedBytes = offsetBytes + sizeBytes_ + slackBytes;
  mappedBytes_ = hugePageBytes + roundUp(staggerSteps * staggerBytes + sizeBytes_ + slackBytes, hugePageBytes);
  block_ = contents_ == Contents::Any ? spare_mappings::take(mappedBytes_) : nullptr;
  if (!block_)
    block_ = mmap(nullptr, mappedBytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block_ == MAP_FAILED)
    return;
  std::byte* start = alignUp(block_, hugePageBytes);
  // The tail stays on small pages, so that it costs no more memory than it holds.
  madvise(start, usedBytes / hugePageBytes * hugePageBytes, MADV_HUGEPAGE);
  data_ = start + offsetBytes;
}

} // namespace clarify::runtime

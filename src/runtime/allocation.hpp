#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

namespace clarify::runtime {

/// All allocations together stay within this, so that running out is an error rather than the kernel's OOM killer.
std::uint64_t deviceMemoryBytes();
std::uint64_t maxAllocationBytes();

struct OutOfDeviceMemory : std::bad_alloc {
  OutOfDeviceMemory(std::uint64_t wanted, std::uint64_t inUse) : wantedBytes(wanted), inUseBytes(inUse) {}

  std::uint64_t wantedBytes;
  std::uint64_t inUseBytes;
};

/// Device memory, aligned for every built-in type. A vector load may read `slackBytes` past its end.
class Allocation {
public:
  static constexpr std::size_t slackBytes = 128;
  static constexpr std::size_t maxAlignmentBytes = 4096;

  enum class Contents : std::uint8_t { Zero, Any };

  /// Throws OutOfDeviceMemory.
  explicit Allocation(std::size_t sizeBytes, std::size_t alignmentBytes = 1, Contents contents = Contents::Zero);
  Allocation(const Allocation&) = delete;
  ~Allocation();

  std::byte* data() const { return data_; }
  std::size_t size() const { return sizeBytes_; }

private:
  void allocateOnHeap(std::size_t alignmentBytes);
  void allocateOnHugePages(std::size_t alignmentBytes);

  std::byte* data_ = nullptr;
  std::size_t sizeBytes_;
  Contents contents_;
  void* block_ = nullptr;
  std::size_t mappedBytes_ = 0; ///< Zero if the block is on the heap.
};

} // namespace clarify::runtime

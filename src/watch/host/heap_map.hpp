#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace clarify::watch {

/// Where the blocks of the C library's heap begin and end. The preloaded library keeps it, and exports it as
/// `clarifyHeapMap`. It takes no lock: each 16-byte granule has a mark of one byte, which only the owner of the block
/// writes, and only a block's first and last granules are marked.
struct HeapMap {
  static constexpr std::uintptr_t granuleBytes = 16;
  static constexpr std::uintptr_t leafBytes = std::uintptr_t{1} << 26;
  static constexpr std::uintptr_t addressLimit = std::uintptr_t{1} << 47;

  static constexpr std::uint8_t starts = 0x80;
  static constexpr std::uint8_t watched = 0x40;   ///< With `starts`: tell `onFree`.
  static constexpr std::uint8_t own = 0x20;       ///< With `starts`: Clarify allocated it.
  static constexpr std::uint8_t lastBytes = 0x1F; ///< In the last granule, how many of its bytes were asked for.

  /// What last happened to a block, until another takes its place in the table.
  struct History {
    std::uintptr_t start;
    std::size_t sizeBytes;
    std::uintptr_t allocatedBy; ///< A return address.
    std::uintptr_t freedStart;  ///< Not a flag, so that a record torn by two threads accuses no block.
    std::uintptr_t freedBy;
    std::uint64_t freedAtCycle; ///< By the processor's clock, since threads would contend for a counter.

    bool wasFreedAround(std::uintptr_t address) const { return freedStart == start && address - start < sizeBytes; }
  };

  /// Null where no block has ever been.
  std::uint8_t* markOf(std::uintptr_t address) {
    std::uint8_t* leaf =
        address < addressLimit ? std::atomic_ref(leaves[address / leafBytes]).load(std::memory_order_acquire) : nullptr;
    return leaf != nullptr ? leaf + address % leafBytes / granuleBytes : nullptr;
  }

  History& historyOf(std::uintptr_t start) { return history[start * 0x9E3779B97F4A7C15 >> (64 - historyBits)]; }

  /// Whether a live block of the program's is quickly seen to start here and to be so large. Threads may tear a record,
  /// so it only says where to look for the marks.
  bool holdsAtLeast(std::uintptr_t start, std::size_t sizeBytes) {
    const History record = historyOf(start);
    if (record.start != start || record.freedStart == start || record.sizeBytes < sizeBytes)
      return false;
    const std::uintptr_t lastByte = start + record.sizeBytes - 1;
    const std::uint8_t* first = markOf(start);
    const std::uint8_t* last = markOf(lastByte);
    return first != nullptr && (*first & (starts | own)) == starts && last != nullptr &&
           (*last & lastBytes) == lastByte % granuleBytes + 1;
  }

  /// Many blocks may have held the address in turn. Slow.
  History lastFreedAround(std::uintptr_t address) const {
    History last{};
    for (const History& record : history)
      if (record.wasFreedAround(address) && record.freedAtCycle >= last.freedAtCycle)
        last = record;
    return last;
  }

  bool isOwn(std::uintptr_t instruction) const { return instruction - ownCodeStart < ownCodeBytes; }

  static constexpr unsigned historyBits = 13;

  bool kept; ///< False if the program has an allocator of its own.
  const void* nextMalloc;
  /// Called before a watched block is freed. If it returns true, the block stays allocated.
  bool (*onFree)(std::uintptr_t start, std::size_t sizeBytes, std::uintptr_t caller);
  /// Clarify's own allocations leave no history, which would hide that the program had freed the same block.
  std::uintptr_t ownCodeStart;
  std::uintptr_t ownCodeBytes;
  std::array<History, std::size_t{1} << historyBits> history;
  std::array<std::uint8_t*, addressLimit / leafBytes> leaves;
};

} // namespace clarify::watch

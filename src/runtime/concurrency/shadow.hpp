#pragma once

#include "runtime/concurrency/differences.hpp"
#include "runtime/concurrency/stamps.hpp"

#include <functional>

namespace clarify::runtime {

/// The shadow memory of one launch. Each cell has room for more records elsewhere, in pages that only come to exist
/// where several work-items share a granule in no regular way. The memory passes from launch to launch as it is, since
/// old stamps are lower than new ones.
class Shadow {
public:
  static constexpr unsigned spareRecords = 3;

  /// Numbers the units of `stamps`. Throws std::bad_alloc.
  Shadow(const Launch& launch, const compiler::KernelCode& code, Stamps& stamps);
  Shadow(const Shadow&) = delete;
  Shadow& operator=(const Shadow&) = delete;
  ~Shadow();

  /// The first cell of each SharedObject, for the `worker`th thread, which has its own for local memory.
  std::vector<std::uint64_t*> cells(unsigned worker) const;
  std::uint64_t& spare(std::uint64_t* cell, unsigned index) const { return cell[(index + 1) * spareDistance_]; }
  Differences& differences() const { return differences_; }
  /// Calls `visit` with the start and the end of each run of bytes in a global SharedObject that the launch has not
  /// reached. Its records are gone afterwards, so that what `visit` allocates does not add to them.
  void takeUnreached(std::uint32_t object, std::uint64_t sizeBytes,
                     const std::function<void(std::uint64_t, std::uint64_t)>& visit);
  /// See ConcurrencyFrame::locate.
  std::uint64_t locate(std::uint64_t address) const;

private:
  class Arena;
  struct Place {
    std::uint64_t firstCell;
    std::uint32_t granuleBytes;
    bool isLocal;
  };

  struct Block {
    Span addresses;
    std::uint64_t offsetBytes;
  };

  void findBlocks(const Launch& launch);
  Span bytesOf(const Launch& launch, const compiler::MemoryObject& object) const;

  std::vector<Place> places_;
  std::vector<Block> blocks_; ///< The memory that kept pointers reach, ascending and laid end to end.
  std::uint64_t spareDistance_ = 0;
  std::uint64_t globalCells_ = 0;
  std::uint64_t localCells_ = 0;
  std::uint64_t firstUnit_ = 0;
  std::unique_ptr<Arena> arena_;
  mutable Differences differences_;
};

} // namespace clarify::runtime

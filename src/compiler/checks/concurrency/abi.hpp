#pragma once

#include <bit>
#include <cstdint>

/// What generated code and the runtime pass each other for the checks of races, waits and asynchronous copies.
namespace clarify::compiler {

/// A cell of shadow memory holds the record of one access to the granule that it stands for:
///
///     stamp (40 bits) | site and hash of the stored value (19) | flags (5)
///
/// Generated code reads and replaces it. The runtime keeps a few more records elsewhere, which the flags sum up.
namespace record {
inline constexpr std::uint64_t writes = 1;
inline constexpr std::uint64_t atomic = 2;
inline constexpr std::uint64_t crowded = 4; ///< Other records of this unit are not yet behind a barrier.
inline constexpr std::uint64_t foreign = 8; ///< There are records of other units.
/// One more access of this kind would add nothing: by anyone if `foreign`, else by this unit in this epoch.
inline constexpr std::uint64_t settled = 16;
inline constexpr std::uint64_t readByMany = settled | foreign; ///< With neither `writes` nor `atomic`.

inline constexpr unsigned hashShift = 5;
inline constexpr unsigned stampShift = 24;
inline constexpr std::uint64_t kindMask = writes | atomic;
inline constexpr std::uint64_t stampMask = ~std::uint64_t{0} << stampShift;
inline constexpr std::uint64_t mostSites = 1U << (stampShift - hashShift);

/// The sites take as few bits as they can, and leave the rest to the hash.
struct Details {
  explicit constexpr Details(std::uint64_t siteCount)
      : siteShift(stampShift - std::bit_width(siteCount - (siteCount > 0))) {}

  constexpr std::uint64_t hashMask() const { return (1U << siteShift) - (1U << hashShift); }
  constexpr std::uint32_t siteOf(std::uint64_t record) const { return (record & ~stampMask) >> siteShift; }

  unsigned siteShift;
};
} // namespace record

/// A stamp says who acts and when. Its fields are, from the top:
///
/// - the unit: a work-group, or a work-item if the kernel shares nothing in groups. Units are numbered on from one
///   launch to the next, so shadow memory needs no clearing;
/// - the epoch: how many barriers the group has passed;
/// - the sub-epoch: how many sub-group barriers since;
/// - the tick: how many releases since that barrier;
/// - the work-item's local linear id.
///
/// All values are in their place in a record.
struct StampLayout {
  /// Stays at `mask` once it gets there, and the order of what follows is then not judged.
  struct Counter {
    std::uint64_t step;
    std::uint64_t mask;
  };

  std::uint64_t firstUnit;
  std::uint64_t unitStep;
  Counter epoch;
  Counter subEpoch;
  Counter tick;
};

enum class Scope : std::uint8_t { WorkItem, SubGroup, WorkGroup, Device };

/// An atomic operation or a fence, as far as it orders other accesses.
struct alignas(std::uint64_t) Synchronization {
  enum class Kind : std::uint8_t { Read, Write, Fence };

  Kind kind = Kind::Read;
  Scope scope = Scope::Device;
  bool acquires = false;
  bool releases = false;
  bool inLocalMemory = false;
  bool ordersLocal = true;
  bool ordersGlobal = true;
  bool unused = false;
};

/// One worker's. `fenced` is the stamp that began the epoch after the last barrier that fenced the address space.
struct ConcurrencyFrame {
  using Word = std::uint64_t;

  StampLayout stamps;
  Word* const* cells; ///< By SharedObject.
  Word pendingCopies;

  /// Where an address of unknown origin lies in the SharedObject for those. Negative if in none of the launch's
  /// buffers.
  Word (*locate)(ConcurrencyFrame*, Word address);
  /// For an access that the inline test could not settle.
  void (*judge)(ConcurrencyFrame*, Word cell, Word record, Word fenced, Word subFenced);
  /// Before an operation that writes or releases, after one that reads.
  void (*synchronize)(ConcurrencyFrame*, Word synchronization, Word address, Word stamp, Word fenced);

  /// `trustsGroupOrder`: nothing shows that a group which it waits for has started.
  void (*wait)(ConcurrencyFrame*, Word site, Word address, Word stamp, Word trustsGroupOrder);
  void (*signal)(ConcurrencyFrame*, Word address, Word stamp);
  /// Does not return.
  void (*stuck)(ConcurrencyFrame*, Word site, Word stamp);

  /// The group's first work-item, which runs ahead of the others, makes these three calls for all.
  void (*startCopy)(ConcurrencyFrame*, Word site, Word stamp, Word number, Word event, Word local, Word global,
                    Word count, Word elementBytes, Word stride);
  void (*awaitCopies)(ConcurrencyFrame*, Word event);
  void (*leaveCopies)(ConcurrencyFrame*);
  /// `started` is the number of the last copy that this work-item has reached.
  void (*useDuringCopy)(ConcurrencyFrame*, Word site, Word address, Word stamp, Word started);
};

} // namespace clarify::compiler

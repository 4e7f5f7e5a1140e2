#pragma once

#include "compiler/checks/concurrency/abi.hpp"
#include "compiler/device_limits.hpp"
#include "compiler/module.hpp"
#include "compiler/specialization.hpp"
#include "support/rounding.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

/// What generated code and the runtime pass each other.
namespace clarify::compiler {

/// Read-only, and shared by the workers that keep no tally. The arguments follow it, at argumentOffsets.
struct alignas(limits::baseAlignmentBytes) LaunchFrame {
  Size3 globalSize;
  Size3 globalOffset;
  Size3 groupCount;
  Size3 firstGroup; ///< Of the part of a non-uniform range that is being run.
  Size3 tileCount;
  std::byte* programData;
};

/// A pointer argument. The address of local memory is relative to the worker's.
struct PointerSlot {
  std::uint64_t address;
  std::uint64_t sizeBytes;
  std::uint64_t offsetBytes;
  std::uint64_t shadow; ///< An address for a buffer; for local memory, the distance from the argument.
  void* shadowFlag;     ///< 32 bits that are zero only while the buffer's whole shadow is.
  std::byte* marks;     ///< See checks/restrict.hpp.
  void* tally;          ///< See tally.hpp.
};

/// Where each argument lies, from the start of the LaunchFrame; then where they end. An image is a PointerSlot to its
/// ImageView. A sampler is in the Specialization instead.
inline std::vector<std::uint64_t> argumentOffsets(const KernelInfo& kernel) {
  std::vector<std::uint64_t> offsets;
  offsets.reserve(kernel.parameters.size() + 1);
  std::uint64_t end = sizeof(LaunchFrame);
  for (const Parameter& parameter : kernel.parameters) {
    const std::uint64_t size = parameter.kind == ParameterKind::Value ? parameter.sizeBytes : sizeof(PointerSlot);
    const std::uint64_t alignment = std::min(std::bit_ceil(size), limits::baseAlignmentBytes);
    offsets.push_back(roundUp(end, alignment));
    end = offsets.back() + size;
  }
  offsets.push_back(end);
  return offsets;
}

/// The first gang that failed a site's test on one worker. Generated code fills it in without a call, which would
/// cost the fast path its registers.
struct FailureRecord {
  std::uint64_t tile;
  std::uint64_t gang;
  std::uint64_t lanes; ///< A bit for each that failed.
  std::uint64_t value; ///< Of the first of them.
  std::uint64_t detail;
};

/// Where a gang stopped, in a kernel whose barriers are not provably reached by the whole group.
struct GangState {
  static constexpr std::uint32_t finished = ~0U;

  std::uint32_t region; ///< That it runs next.
  std::uint32_t site;
  std::uint64_t agreement;    ///< The barrier's arguments and the iteration counts of the loops around it, hashed.
  std::uint64_t missingLanes; ///< Those that are not at the barrier, or disagree with the gang's first.
};

struct InspectionFrame;

struct WorkerFrame {
  /// The most that one access reads from `zeros` or writes to `trash`.
  static constexpr std::size_t widestAccessBytes = 128;

  std::byte* localMemory;
  std::byte* privateMemory;
  std::uint64_t* failureCounts; ///< By site.
  FailureRecord* failures;      ///< By site + 1. The first takes what is not kept.
  ConcurrencyFrame* concurrency;
  InspectionFrame* inspection;

  /// Called when every gang of a tile has stopped. True if any has more to run.
  bool (*afterRegion)(WorkerFrame*, const GangState* gangs, std::uint64_t tile);
  bool (*isInsideAnObject)(WorkerFrame*, std::uint64_t address, std::uint64_t sizeBytes);
  int (*print)(WorkerFrame*, const char* format, const void* arguments, const char* layout);

  /// Stand in for the memory of an idle lane or a refused access.
  alignas(64) std::array<std::byte, widestAccessBytes> zeros;
  std::array<std::byte, widestAccessBytes> trash;
};

using KernelEntry = void(const LaunchFrame*, WorkerFrame*, std::uint64_t firstTile, std::uint64_t endTile);
inline constexpr const char* kernelEntryName = "clarify_entry";

} // namespace clarify::compiler

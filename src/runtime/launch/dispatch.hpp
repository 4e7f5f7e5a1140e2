#pragma once

#include "runtime/launch/kernel_variants.hpp"
#include "runtime/launch/specialize.hpp"
#include "runtime/launch/value_checks.hpp"

#include <map>
#include <span>

namespace clarify::runtime {

class LaunchInspector;
class Monitor;

inline Size3 unflatten(std::uint64_t index, const Size3& sizes) {
  return {index % sizes[0], index / sizes[0] % sizes[1], index / sizes[0] / sizes[1]};
}

struct WorkItem {
  Size3 group{};
  Size3 local{};

  /// The order in which the plain path runs them.
  auto rank() const { return std::tuple(group[2], group[1], group[0], local[2], local[1], local[0]); }
};

/// All failures of one site's test, with the value and the detail of the first.
struct SiteFailures {
  std::uint64_t count = 0;
  WorkItem first;
  std::uint64_t value = 0;
  std::uint64_t detail = 0;
};

/// The groups whose work-items first parted at one barrier, and how the first of them did.
struct DivergentBarrier {
  enum class Others : std::uint8_t { Elsewhere, Finished, AtAnotherBarrier, Disagree };

  std::uint64_t count = 0;
  WorkItem first; ///< One that is not at the barrier with the rest.
  std::uint64_t arrived = 0;
  Others others = Others::Elsewhere;
  std::uint32_t otherSite = 0;
};

/// What went wrong in a dispatch, by site.
struct Faults {
  std::map<std::uint32_t, SiteFailures> tests;
  std::map<std::uint32_t, DivergentBarrier> barriers;
};

/// Keeps the earlier first occurrence, so that the result does not depend on how the work was shared out.
template <class Fault> void mergeFault(Fault& total, const Fault& more) {
  const std::uint64_t count = total.count + more.count;
  if (total.count == 0 || more.first.rank() < total.first.rank())
    total = more;
  total.count = count;
}

/// One variant of a kernel, to be run over one part of a launch's range; or over all of it, if the variant does not
/// depend on the local size.
struct Dispatch {
  const Launch& launch;
  const KernelVariant& variant;
  ValueChecks& values;
  RangePart part;
  std::span<std::byte> programData;
  Monitor* monitor;           ///< Null unless the code has a ConcurrencyFrame.
  LaunchInspector* inspector; ///< Null unless the code has an InspectionPlan.

  Size3 tileCounts() const;
  WorkItem workItem(std::uint64_t tile, std::uint64_t gang, unsigned lane) const;
  /// A bit for each lane of the gang that has a work-item. Not for Tiling::Kind::Gangs.
  std::uint64_t existingLanes(std::uint64_t gang) const;

  /// Throws std::bad_alloc if the memory for a group cannot be had.
  Faults run() const;
};

} // namespace clarify::runtime

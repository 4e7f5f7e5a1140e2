#pragma once

#include "compiler/device_limits.hpp"
#include "report/check.hpp"

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace clarify::compiler {

using Size3 = std::array<std::uint64_t, 3>;

/// The work-items that run in lock-step: `rows` machine vectors of `lanes` work-items each. A row's lanes are
/// consecutive along one dimension. The rows follow each other along the same dimension or along another.
struct GangShape {
  std::uint32_t lanes = 1;
  std::uint32_t rows = 1;
  std::uint32_t laneDimension = 0;
  std::uint32_t rowDimension = 0;

  static constexpr unsigned maxWidth = 64;

  unsigned width() const { return lanes * rows; }
  unsigned rowStep() const { return rowDimension == laneDimension ? lanes : 1; }
  Size3 extent() const {
    Size3 extent{1, 1, 1};
    extent[laneDimension] *= lanes;
    extent[rowDimension] *= rows;
    return extent;
  }
  bool operator==(const GangShape&) const = default;
};

struct ParameterFacts {
  /// A pointer or image: the first parameter whose memory overlaps this one's, directly or through others.
  std::uint32_t aliasClass = 0;
  /// A pointer: 1 if it does not point at the start of its object. A sampler: its bits. An image: its channel order
  /// above its channel type. An integer: its value, if `known`.
  std::uint64_t value = 0;
  bool known = false;

  /// Of a buffer. One that the kernel only writes counts as complete.
  enum class Contents : std::uint8_t { NotFollowed, Complete, Partial };
  Contents contents = Contents::NotFollowed;
  bool readOnly = false;               ///< Set only if the kernel may write it.
  bool writeOnly = false;              ///< Set only if the kernel may read it.
  bool hasMarks = false;               ///< It overlaps another parameter, where `restrict` may be broken.
  std::uint16_t localBytesPerItem = 0; ///< A local argument's size, shared out and rounded up. 0 if not known.

  bool operator==(const ParameterFacts&) const = default;
};

/// What the user wants to see of a launch. The passes are in inspect/.
struct Inspection {
  bool profiles = false;
  std::optional<Size3> traced;  ///< A global id.
  std::optional<Size3> stopped; ///< The same, for the debugger.
  /// Only for the debugger: where it finds each of Module::sources, by name.
  std::map<std::string, std::string> sourcePaths;

  bool debugs() const { return !sourcePaths.empty(); }
  bool operator==(const Inspection&) const = default;
};

/// What a kernel's code may assume of the launches that it serves.
struct Specialization {
  /// With ids below this, and objects of fewer bytes, both are computed in 32 bits.
  static constexpr std::uint64_t smallLimit = (1U << 31) - (1U << 25);

  std::uint32_t kernelIndex = 0;
  CheckSet checks;
  bool plain = false;               ///< Width 1 and unoptimised: the oracle.
  GangShape forcedGang{0, 0, 0, 0}; ///< Lanes and rows that overrule the cost model, unless 0.
  Inspection inspection{};

  std::uint32_t subGroupSize = limits::subGroupSize;
  std::uint32_t dimensions = 1;
  Size3 localSize{}; ///< Smaller than the enqueued one for the last group of a non-uniform range.
  Size3 enqueuedLocalSize{};
  Size3 coarseGlobalSize{}; ///< Powers of two: the most that a gang should cover along each dimension.
  bool uniformGroups = true;
  bool zeroOffset = true;
  bool withinRanges = true; ///< The launch passes the code's RangeProgram.
  bool smallIds = true;
  bool smallMemory = true;
  bool suppliesValues = true;      ///< ConcurrencyPlan::wantedValues would be heeded.
  std::uint64_t refutedClaims = 0; ///< A bit for each DisjointClaim that the code may not rely on.
  std::vector<ParameterFacts> parameters;

  bool operator==(const Specialization&) const = default;
};

} // namespace clarify::compiler

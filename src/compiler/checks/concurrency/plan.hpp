#pragma once

#include "compiler/checks/concurrency/abi.hpp"

#include <algorithm>
#include <optional>
#include <vector>

namespace clarify::compiler {

/// A buffer, image or variable that has shadow memory.
struct SharedObject {
  std::uint32_t object = 0; ///< In KernelCode::objects. The null object stands for all that kept pointers reach.
  std::uint32_t pool = 0;   ///< Objects that overlap have the same pool, and share their cells.
  std::uint32_t granuleBytes = 1;
  bool recordsAllStores = false; ///< No store to its pool is proved, so the cells say which granules were written.

  bool operator==(const SharedObject&) const = default;
};

/// A bit for each of ConcurrencyPlan::memories. Those past the 63rd share the last.
using MemorySet = std::uint64_t;
inline constexpr MemorySet allMemories = ~MemorySet{0};
constexpr MemorySet memoryAt(std::uint64_t index) { return MemorySet{1} << std::min<std::uint64_t>(index, 63); }

/// What a record's site stands for.
struct ShadowedAccess {
  std::uint32_t site = 0;   ///< In KernelCode::sites.
  std::uint32_t object = 0; ///< In ConcurrencyPlan::objects.
  std::uint32_t bytes = 0;
  std::uint32_t barriersBefore = 0; ///< In the text of the kernel.
  Scope scope = Scope::Device;      ///< Of an atomic operation.
  bool updates = false;             ///< A store that also stands for the load before it, as in `x += 1`.
  bool inCopy = false;              ///< Part of an asynchronous copy.
  bool followsMeeting = false;      ///< A barrier or a sub-group function may come before it.
  MemorySet addressSources = 0;     ///< What the address may be computed from.

  bool operator==(const ShadowedAccess&) const = default;
};

/// A number that is fixed for a launch.
struct LaunchValue {
  enum class Kind : std::uint8_t { Argument, GlobalSize, GlobalOffset, GroupCount, Derived };

  Kind kind = Kind::Argument;
  std::uint32_t index = 0; ///< Of the parameter, the dimension or the DerivedValue. A pointer stands for its offset.

  auto operator<=>(const LaunchValue&) const = default;
};

/// `factor`, times the `values`, times one variable.
struct IndexTerm {
  /// The variables: Primitive::Item and the group's id by dimension, the quotient of AffineAccess::Split, then the
  /// iteration of each loop by its depth.
  static constexpr unsigned firstItem = 0;
  static constexpr unsigned firstGroup = 3;
  static constexpr unsigned quotient = 6;
  static constexpr unsigned firstLoop = 7;
  static constexpr unsigned none = 11;

  std::uint32_t variable = none;
  std::vector<LaunchValue> values;
  std::int64_t factor = 1;

  auto operator<=>(const IndexTerm&) const = default;
};
using IndexForm = std::vector<IndexTerm>;

/// Of forms that have no variables, and only DerivedValues that come earlier.
struct DerivedValue {
  enum class Kind : std::uint8_t { PowerOfTwo, Quotient };

  Kind kind = Kind::PowerOfTwo;
  IndexForm operand;
  IndexForm divisor;

  bool operator==(const DerivedValue&) const = default;
};

/// An access whose offset is affine in the ids and in the iterations of its loops.
struct AffineAccess {
  /// A condition that holds wherever the access runs. `limit` has no variables.
  struct Bound {
    IndexForm value;
    IndexForm limit;
    bool isLower = false; ///< The value is at least the limit, rather than at most.
    bool operator==(const Bound&) const = default;
  };

  /// An id that is taken apart, as by `i / n` and `i % n`. The remainder is `dividend - divisor * quotient`.
  struct Split {
    IndexForm dividend; ///< Empty if there is none.
    IndexForm divisor;
    bool byMask = false; ///< It holds only if the divisor is a power of two.
    bool operator==(const Split&) const = default;
  };

  std::uint32_t object = 0; ///< In KernelCode::objects.
  std::uint64_t bytes = 0;
  bool writes = false;
  IndexForm offsetBytes;
  std::vector<Bound> conditions;
  Split split;

  bool operator==(const AffineAccess&) const = default;
};

/// The assumption that no two work-items reach the same byte with these accesses, one of them writing, so that they
/// need no shadow. The runtime decides it before each launch, and asks for other code if it is not certain.
using DisjointClaim = std::vector<AffineAccess>;

/// What the runtime must know and provide for the checks of races, waits and asynchronous copies.
struct ConcurrencyPlan {
  static constexpr unsigned mostClaims = 64;

  std::vector<DisjointClaim> claims;
  std::vector<DerivedValue> derivedValues;
  std::vector<std::uint32_t> wantedValues; ///< Parameters whose values might let a Rehearsal clear more accesses.
  std::vector<SharedObject> objects;
  std::vector<ShadowedAccess> accesses;
  std::vector<std::uint32_t> memories; ///< The KernelCode::objects that are accessed, if any access is shadowed.
  MemorySet decidingMemories = 0;      ///< Those whose contents may decide a branch or an address.
  std::optional<std::vector<std::uint32_t>> steering; ///< See findSteering. In ascending order.

  record::Details details() const { return record::Details(accesses.size()); }

  bool usesFrame = false;
  bool countsEpochs = false;
  bool countsSubEpochs = false;
  bool synchronizes = false; ///< It has both releases and acquires, and counts ticks.
  bool waits = false;        ///< It must run on one thread, where a wait that is not over at once is never over.
};

} // namespace clarify::compiler

#pragma once

#include "compiler/kernel_code.hpp"

/// What inspected code and the runtime know of each other.
namespace clarify::compiler {

/// What `--profile` counts. Traffic is in bytes.
enum class Measure : std::uint8_t {
  FloatOperations,
  IntegerOperations,
  BuiltInCalls,
  GlobalReads,
  GlobalWrites,
  LocalReads,
  LocalWrites,
  Atomics,
  Barriers,
};
inline constexpr std::size_t measureCount = static_cast<std::size_t>(Measure::Barriers) + 1;

using Amounts = std::array<std::uint64_t, measureCount>;
/// By file and line.
using LineCosts = std::map<std::pair<std::string, std::uint32_t>, Amounts>;

inline void addCosts(LineCosts& total, const LineCosts& more, std::uint64_t times = 1) {
  for (const auto& [line, amounts] : more)
    for (std::size_t i = 0; i < measureCount; ++i)
      total[line][i] += amounts[i] * times;
}

/// A type as the source has it. Types refer to each other by their index in InspectionPlan::types.
struct SourceType {
  enum class Kind : std::uint8_t { Opaque, Signed, Unsigned, Float, Bool, Pointer, Vector, Array, Struct };
  struct Member {
    std::string name;
    std::uint64_t offsetBytes;
    std::uint32_t type;
  };

  Kind kind = Kind::Opaque;
  std::uint64_t sizeBytes = 0;
  std::uint32_t element = 0; ///< Of a vector or an array, or what a pointer points to.
  std::uint64_t count = 0;
  std::vector<Member> members{};
};

/// A variable, or what a pointer parameter points into, which counts as an array.
struct TracedObject {
  static constexpr std::uint32_t unknown = 0; ///< Its offsets are addresses.

  std::string name; ///< Empty for the compiler's temporaries.
  std::uint32_t type = 0;
  std::int32_t parameter = -1;
};

/// Something that the traced work-item does. The code notes 64-bit words for it: first, of an access, an index into
/// InspectionPlan::objects and an offset; then the value, which for a pointer is such a pair too.
struct TraceEvent {
  enum class Kind : std::uint8_t { Line, Assignment, Load, Store, Atomic };
  /// Only so much of a larger value is noted.
  static constexpr std::uint64_t mostValueBytes = 256;

  Kind kind = Kind::Line;
  SourcePlace place{};
  std::uint32_t variable = 0; ///< The object of an assignment.
  std::uint32_t type = 0;     ///< The value's, as far as the instruction tells.
  std::uint32_t words = 1;
};

struct InspectionPlan {
  std::vector<LineCosts> tallies; ///< What each count of a work-item stands for.
  std::vector<SourceType> types{SourceType{}};
  std::vector<TracedObject> objects{TracedObject{}};
  std::vector<TraceEvent> events;
  bool isHiddenFromDebugger = false; ///< By its sub-groups. The runtime says so, and resets it.
};

/// One worker's.
struct InspectionFrame {
  std::uint64_t* tallies;
  void (*note)(InspectionFrame*, std::uint32_t event, std::uint64_t word);
  /// Whether the debugger is to stop at this failure.
  bool (*testFails)(InspectionFrame*, std::uint32_t site, std::uint64_t tile, std::uint64_t gang, std::uint64_t value,
                    std::uint64_t detail);
};

} // namespace clarify::compiler

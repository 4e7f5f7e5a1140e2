#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace clarify::compiler {

struct Module;

struct LaunchShape {
  std::array<std::uint64_t, 3> offset{};
  std::array<std::uint64_t, 3> global{1, 1, 1};
  std::array<std::uint64_t, 3> local{}; ///< Zeros if the driver chooses.
  std::vector<std::uint64_t> values;    ///< The first bytes of each argument.
};

/// Bytes that a launch surely touches, whatever its buffers hold.
struct Footprint {
  struct Run {
    unsigned parameter;
    bool writes;
    std::int64_t start; ///< From where the parameter points.
    std::int64_t end;
  };

  std::vector<Run> runs;
  /// No address or branch depended on memory, so the work-items that were followed touch nothing else.
  bool isDecided = false;
  bool followsEveryWorkItem = false;
};

/// Follows the integer arithmetic of some work-items, the first and the last among them, without running the kernel.
/// Where two stretches of work-items lie as if all between them went on in the same way, those are taken to do so.
Footprint findFootprint(const Module& executable, unsigned kernelIndex, const LaunchShape& shape);

} // namespace clarify::compiler

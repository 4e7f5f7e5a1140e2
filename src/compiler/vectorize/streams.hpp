#pragma once

#include "compiler/kernel.hpp"
#include "compiler/vectorize/lane_shapes.hpp"

namespace clarify::compiler {

inline constexpr std::int64_t cacheLineBytes = 64;
/// How far ahead of a stream memory is asked for. Not a whole page, which would compete for the same cache sets.
inline constexpr std::int64_t prefetchDistanceBytes = 3072;

/// Picks one access for each run of global memory that successive gangs pass along, to prefetch ahead of it. The
/// processor's own prefetcher loses a stream whose accesses are masked or shared among several instructions, and a
/// kernel that is bound by memory then takes up to five times as long.
llvm::DenseSet<const llvm::Instruction*> findStreamLeaders(const Kernel& kernel, const FlowGraph& graph,
                                                           const LaneShapes& shapes);

} // namespace clarify::compiler

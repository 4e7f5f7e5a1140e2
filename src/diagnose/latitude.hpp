#pragma once

#include "diagnose/mismatch.hpp"
#include "diagnose/rerun.hpp"

/// Whether a difference is within a kernel's latitude is found by experiment: the kernel runs again with errors of
/// several times what each operation is allowed. An integer that changes in any such run is excused, and so is a float
/// that is no further from ours than several times what a run moved it.
///
/// Each function excuses what it can, stops as soon as nothing is left, and gives how many it excused.
namespace clarify::diagnose {

/// By the outcome of the last rerun.
std::uint64_t excuseByRerun(std::span<Mismatch> mismatches, const Reruns& reruns);

/// Once it has returned, what is left is beyond all the bounds that the specification gives.
std::uint64_t excuseByRounding(std::span<Mismatch> mismatches, Reruns& reruns);

/// What depends on operations for which it gives none.
std::uint64_t excuseByOpenBounds(std::span<Mismatch> mismatches, Reruns& reruns);

/// What a compiler may change by assuming that no signed integer overflows. That is no excuse for a few values if it
/// would have changed many more, which the driver gets right.
std::uint64_t excuseByOverflow(std::span<Mismatch> mismatches, Reruns& reruns);

bool areExcused(std::span<const Mismatch> mismatches);

} // namespace clarify::diagnose

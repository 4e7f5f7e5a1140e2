#pragma once

#include "runtime/launch/dispatch.hpp"

namespace clarify::runtime {

/// A bit for each DisjointClaim of `code` that cannot be proved for this launch.
std::uint64_t refuteClaims(const Launch& launch, const compiler::KernelCode& code);

} // namespace clarify::runtime

#pragma once

#include "compiler/checks/concurrency/shared_accesses.hpp"

namespace llvm {
class DominatorTree;
class LoopInfo;
} // namespace llvm

namespace clarify::compiler {

/// Writes an access's `offset` from its root in terms of ids, loop iterations and the launch's values, if it can, with
/// the conditions that guard it. Adds what it needs to `derived`, and leaves AffineAccess::object for the caller.
///
///     if (x < width) out[y * width + x] = ...     offset 4 * width * y + 4 * x, where x + 1 <= width
///
/// The form agrees with the offset in the low 32 bits. Runs before loops are rotated, while their conditions still
/// dominate their bodies.
std::optional<AffineAccess> describeAffine(const Kernel& kernel, const SharedAccess& access, llvm::Value* offset,
                                           const llvm::DominatorTree& dominators, const llvm::LoopInfo& loops,
                                           std::vector<DerivedValue>& derived);

/// The parameter of 32 or 64 bits whose value this loads, or the pointer whose offset in its object.
std::optional<unsigned> parameterReadBy(const Kernel& kernel, llvm::LoadInst& load);

} // namespace clarify::compiler

#pragma once

#include "compiler/checks/concurrency/clock.hpp"
#include "compiler/checks/concurrency/shared_accesses.hpp"

/// Data races: two work-items must not reach the same byte, one of them writing, unless both do so atomically within
/// each other's scope, or a barrier or a release and an acquire orders them. After a finding the kernel goes on.
///
/// Accesses that provably cannot race are left alone. Each of the others compares itself with the record in its cell of
/// shadow memory, and calls the runtime unless it is plainly ordered after that.
///
/// Not seen: see docs/race-checks.md.
namespace clarify::compiler {

/// Puts a touch, an abstract update of shadow memory, in front of each access that needs one.
void touchSharedAccesses(Kernel& kernel, Clock& clock, llvm::ArrayRef<BarrierMark> barriers,
                         std::vector<SharedAccess> accesses);

} // namespace clarify::compiler

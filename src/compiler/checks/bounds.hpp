#pragma once

#include "compiler/kernel.hpp"

/// Bounds: an access must lie inside the object that its pointer was derived from, and each subscript inside its array.
/// After a finding, the load gives zero or the store is dropped, and the kernel goes on.
///
/// Not seen: a pointer that was made from an integer, or kept in memory that stays memory, and lands inside another
/// object; `t[0][i]` running across the rows of `t`, which working kernels do on purpose. See also inner_bounds.hpp.
namespace clarify::compiler {

/// Guards every access with tests of its subscripts and a PendingTest. Runs before variables become SSA values, when
/// the GEPs under an access are still exactly the subscripts of its expression.
///
///   before:  store i32 %v, ptr %p
///   after:   store i32 %v, ptr guard(%p, pending(site, %p))
void guardAccesses(Kernel& kernel);

/// Turns each PendingTest whose pointer can be followed to its objects into a Test. True if some are left.
bool resolveBoundsTests(Kernel& kernel);

/// Makes the remaining PendingTests ask the runtime whether the address is inside any object at all.
void resolveWildPointers(Kernel& kernel);

} // namespace clarify::compiler

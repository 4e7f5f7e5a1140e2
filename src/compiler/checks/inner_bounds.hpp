#pragma once

#include "compiler/kernel.hpp"

/// The bounds that are narrower than those of a whole object. See bounds.hpp for what happens after a finding.
namespace clarify::compiler {

/// A pointer that a row of an array, or an array in a struct, has decayed to must stay inside that array:
///
///     local int* row = tile[y];
///     row[x + 1]
///
/// And one to a private variable must not outlive it. Adds both tests to the PendingTests, once variables are SSA
/// values.
///
/// Not seen: a pointer that is cast to another type, or taken with `&` or from row 0, as kernels do that mean to run
/// over the whole object; one that outlives a parameter, or is kept until its variable's scope is entered again.
void narrowBounds(Kernel& kernel);

} // namespace clarify::compiler

#pragma once

#include "compiler/jit/run_passes.hpp"

namespace clarify::compiler {

/// Asks for loops of a known, modest length to be unrolled whole if they index private arrays, which can then live in
/// registers. Forbids unrolling loops with barriers, which would only multiply the regions, or with tests for races.
/// True if it asked for any.
bool steerUnrolling(const PassRunner::Analyses& analyses);

} // namespace clarify::compiler

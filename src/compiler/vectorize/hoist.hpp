#pragma once

#include "compiler/vectorize/lane_shapes.hpp"

namespace clarify::compiler {

/// Moves `value` and what it is computed from in front of `anchor`, as far as they are later in its block and nothing
/// between can change them. True if the value is then available at the anchor. Null is available everywhere.
bool hoist(llvm::Value* value, llvm::Instruction* anchor, const LaneShapes& shapes);

} // namespace clarify::compiler

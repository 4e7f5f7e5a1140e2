#pragma once

#include "compiler/probes/noise.hpp"

/// The specification gives no precision for filtering, or for addressing with normalised coordinates. Hardware keeps 8
/// bits of a coordinate's fraction. The nearest texel to a coordinate that is not normalised is exact.
namespace clarify::compiler {

/// Builds before the call.
void disturbCoordinates(Noise& noise, llvm::CallInst& read);
/// Builds after the call, and gives its new result.
llvm::Value* disturbTexel(Noise& noise, llvm::CallInst& read);

/// A channel of a normalised format may be up to 0.6 of a step away from the colour.
void disturbColor(Noise& noise, llvm::CallInst& write);

} // namespace clarify::compiler

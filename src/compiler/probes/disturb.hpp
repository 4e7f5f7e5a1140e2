#pragma once

#include "compiler/probe.hpp"

namespace llvm {
class Function;
}

namespace clarify::compiler {

/// Gives each floating-point operation a random error in proportion to its latitude. How far an output then moves over
/// many runs shows how far two correct devices may be apart, also through memory, branches and conversions.
///
///   before:  %y = call float @sin(float %x)
///   after:   %s = call float @sin(float %x)
///            %y = %s + random(%s) * amplitude * 4 ulps of %s
///
/// Any product that is not exact gets an ulp, since a compiler may fuse it into a later sum wherever that is.
///
/// Errors could keep a loop from converging. So they pause now and then in a long loop that compares floats, and a
/// work-item that still goes round for far too long ends.
///
/// The last parameter points to a Disturbance. Relies on built-ins being calls, and on no other function being called.
/// `full` is ProbeKind::FullNoise.
void disturb(llvm::Function& kernel, MathPermissions math, bool full);

} // namespace clarify::compiler

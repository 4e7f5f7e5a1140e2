#pragma once

#include "compiler/kernel.hpp"

namespace clarify::compiler {

/// Finds the kernel's tallies, and gives each of their updates a second form for the thread's own copy.
///
///   before:  atomicrmw add (gep %buffer, %o)       after:  if (%copy) atomicrmw singlethread add (gep %copy, %o)
///                                                          else atomicrmw add (gep %buffer, %o)
///
/// Relies on rootAddresses and placeSharedVariables.
void offerTallies(Kernel& kernel);

} // namespace clarify::compiler

#pragma once

#include "compiler/kernel.hpp"

namespace clarify::compiler {

/// Replaces local variables by places in Input::LocalMemory, and program-scope variables by places in the program's
/// data. A group runs on one thread, so atomic operations on local memory are marked as single-threaded.
void placeSharedVariables(Kernel& kernel);

/// Replaces the private variables that are left by places in Input::PrivateMemory, which holds them for a whole gang.
///
/// A variable that is only loaded and stored is interleaved: the lanes' copies of an element lie side by side, so that
/// an index that is the same in all lanes makes one vector access. If its address is used in any other way, the lanes'
/// copies lie end to end. Relies on rootAddresses.
void placePrivateVariables(Kernel& kernel);

/// Turns single-threaded atomic operations into plain ones. Runs once the lanes take them in turn.
void lowerSingleThreadedAtomics(llvm::Function& function);

} // namespace clarify::compiler

#pragma once

#include "runtime/launch/findings.hpp"

/// This process's side of `clarify debug`. It stops by a breakpoint instruction, so gdb needs none of our symbols.
namespace clarify::runtime {

/// Whether that command's gdb is attached. It is not to the children of the program, which run as usual.
bool isDebugged();

/// Finds the files of the sources, and writes out those that are in none. Gives Inspection::sourcePaths.
std::map<std::string, std::string> exposeSources(const compiler::Module& module, unsigned programNumber);

/// Reports failed tests while their work-item is still there to be looked at. Whether that printed a new finding, at
/// which the kernel's code is then to stop.
bool reportAtOnce(const FaultContext& context, const Faults& faults);

} // namespace clarify::runtime

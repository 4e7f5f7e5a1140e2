#pragma once

#include "diagnose/command.hpp"

#include <functional>

/// The ways to make a command smaller, apart from its source. Each function lists the boldest steps first.
namespace clarify::reduce {

using Step = std::function<void(diagnose::Command&)>;
using Steps = std::vector<Step>;

/// Fewer groups, smaller groups, fewer dimensions; or a smaller region, origin and pitch.
Steps shrinkRange(const diagnose::Command& command);
/// Plain buffers in place of sub-buffers and SVM, and shorter buffers, images and local arrays.
Steps shrinkObjects(const diagnose::Command& command);
/// Zeros, or 1, 2, 3 and so on.
Steps simplifyContents(const diagnose::Command& command);
/// Smaller integers among the arguments.
Steps shrinkIntegers(const diagnose::Command& command);
Steps dropBuildOptions(const diagnose::Command& command);

/// Gives the command a program of its own, and returns one of its units for editing.
capture::Unit& editUnit(diagnose::Command& command, std::size_t index);

/// After a step: forgets the objects that are no longer named, and fits the host's bytes to the transfer. False if the
/// transfer has become one that the API refuses.
bool settle(diagnose::Command& command);

} // namespace clarify::reduce

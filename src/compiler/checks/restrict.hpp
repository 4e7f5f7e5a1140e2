#pragma once

#include "compiler/kernel.hpp"

namespace clarify::compiler {

/// Restrict: a byte that is written must not be reached through both a `restrict` parameter and another parameter. Only
/// a launch whose arguments overlap is instrumented. Each byte then has a mark, with one bit for each parameter that
/// has read it and one for each that has written it. The kernel runs as if nothing had been promised.
///
/// Not seen: `restrict` on anything but a kernel's parameters; a pointer that may come from several of them.
void checkRestrict(Kernel& kernel);

} // namespace clarify::compiler

#pragma once

#include "compiler/kernel.hpp"

namespace clarify::compiler {

/// Non-finite: an operation or a built-in that gives NaN or an infinity although its operands are finite.
///
/// Sums and products pass such a value on, so the fast path looks only at the ends of a short run of operations. Each
/// operation has its own Test behind that.
void checkFiniteness(Kernel& kernel);

} // namespace clarify::compiler

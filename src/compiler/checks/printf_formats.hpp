#pragma once

#include "compiler/kernel.hpp"

namespace clarify::compiler {

/// Printf: each conversion of the format must have an argument of its kind and size. The runtime alone knows formats,
/// so every call that is reached fails a Test, and is judged when the launch ends.
///
/// Not seen: a format that is chosen at run time.
void checkPrintfFormats(Kernel& kernel);

} // namespace clarify::compiler

#pragma once

#include "compiler/kernel.hpp"

namespace clarify::compiler {

/// Access modes: a kernel must not write memory that was created CL_MEM_READ_ONLY, nor read any that was created
/// CL_MEM_WRITE_ONLY. The access takes place all the same. Code that keeps to the modes has no test.
///
/// Not seen: an access through a pointer that was kept in memory.
void checkAccessModes(Kernel& kernel);

} // namespace clarify::compiler

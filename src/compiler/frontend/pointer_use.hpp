#pragma once

#include "compiler/module.hpp"

namespace llvm {
class Argument;
}

namespace clarify::compiler {

/// Whether a kernel's code has reads, writes or both through a pointer parameter, in unoptimised IR. `None` if it has
/// neither, if it tests the pointer for null, or if the pointer goes where it cannot be followed: into a struct, an
/// integer or another compilation unit.
ImageAccess findPointerUse(const llvm::Argument& parameter);

} // namespace clarify::compiler

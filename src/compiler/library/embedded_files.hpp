#pragma once

#include <llvm/ADT/StringRef.h>

namespace clarify::compiler {

/// Clang's `opencl-c-base.h` and `opencl-c.h`, each with a NUL after its end.
llvm::StringRef embeddedBaseHeader();
llvm::StringRef embeddedFullHeader();

/// An `ar` archive with a bitcode module for each built-in, named after it and holding its overloads.
llvm::StringRef embeddedBuiltIns();

} // namespace clarify::compiler

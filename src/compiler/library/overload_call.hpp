#pragma once

#include "compiler/library/expansions.hpp"

namespace clarify::compiler {

/// Does what `call` does through another overload of its built-in, whose parameters are `signature`'s. That one may
/// take scalars for vectors, `float` for `half`, and a private pointer for any pointer to a second result.
llvm::Value* callOverload(BuiltInCall& call, llvm::FunctionCallee overload, const Signature& signature);

} // namespace clarify::compiler

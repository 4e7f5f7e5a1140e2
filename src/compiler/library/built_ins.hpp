#pragma once

#include <llvm/IR/Module.h>

namespace clarify::compiler {

bool isBuiltInName(llvm::StringRef name);

/// False for a program's own function with a built-in's name, which has no mangling or is marked `nobuiltin`.
bool isBuiltIn(const llvm::Function& declaration);

/// Gives each call of a built-in its code, and links in what that needs of the embedded library.
///
/// OpenCL C has some 20,000 overloads, and the library holds only those that differ in substance. Any other is made at
/// the call: from an expansion, from the scalar overload for each component, or from the `float` one for a `half`.
llvm::Error linkBuiltIns(llvm::Module& module);

} // namespace clarify::compiler

#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace clarify::compiler {

/// The options of `clBuildProgram` and `clCompileProgram`.
struct CompileOptions {
  unsigned languageVersion; ///< As `__OPENCL_C_VERSION__` gives it.
  bool uniformGroups = false;
  bool parameterInfo = false;
  bool finiteMath = false;
  bool flushDenormals = false;
  /// Parse the header that declares every built-in, which takes 50 times as long as declaring them on demand.
  bool declareAllBuiltIns = false;
  std::vector<std::string> includeDirectories;
  std::vector<std::string> clangArguments; ///< Macros, warnings and whatever else Clang takes as it is.
};

struct LinkOptions {
  bool createLibrary = false;
};

/// Options that only tune another vendor's compiler are accepted and ignored.
llvm::Expected<CompileOptions> parseCompileOptions(llvm::StringRef text, unsigned defaultVersion);
llvm::Expected<LinkOptions> parseLinkOptions(llvm::StringRef text);

} // namespace clarify::compiler

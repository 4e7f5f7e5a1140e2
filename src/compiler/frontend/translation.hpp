#pragma once

#include "compiler/compiler.hpp"
#include "compiler/frontend/build_options.hpp"

#include <llvm/IR/Module.h>

namespace clarify::compiler {

/// What Clang made of one source.
struct Translation {
  std::unique_ptr<llvm::Module> code; ///< Null if the source has errors.
  std::vector<KernelInfo> kernels;
  std::vector<SourceFile> sources;
  bool readDisk = false;
  bool hidesBuiltIn = false; ///< A function of the program has a built-in's name, and that may have mattered.
};

/// Needs the stack of `runSheltered`, and refuses a source that would nest too deeply for that.
Translation translate(const CompileRequest& request, const CompileOptions& options, llvm::LLVMContext& context,
                      llvm::raw_ostream& log);

} // namespace clarify::compiler

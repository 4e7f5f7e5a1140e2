#pragma once

#include "compiler/kernel.hpp"

#include <chrono>

namespace clarify::compiler {

/// For work on the compiler. If `CLARIFY_DUMP` names a folder, each step's IR is verified and written there with the
/// object file, and stderr gets the steps' times and the gang that was chosen.
class Trace {
public:
  void step(llvm::StringRef name, const llvm::Function& function);
  void finish(const Kernel& kernel);

private:
  void lap(llvm::StringRef name);

  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
  std::string times_;
  std::vector<std::pair<std::string, std::string>> files_;
};

} // namespace clarify::compiler

#pragma once

#include <llvm/ADT/StringRef.h>

#include <memory>

namespace llvm {
class Function;
class LoopInfo;
class ScalarEvolution;
class LazyValueInfo;
} // namespace llvm

namespace clarify::compiler {

class Target;

/// LLVM's own function passes and analyses.
class PassRunner {
public:
  explicit PassRunner(const Target& target);
  ~PassRunner();

  /// `passes` is written as for `opt -passes=`. It may also name `indvars-keep-width`, which leaves 32-bit counters
  /// as they are: a vector holds twice as many of those.
  void run(llvm::Function& function, llvm::StringRef passes);

  struct Analyses {
    llvm::LoopInfo& loops;
    llvm::ScalarEvolution& evolution;
    llvm::LazyValueInfo& values;
  };
  /// Computed afresh, and valid until the next call of either method.
  Analyses analyze(llvm::Function& function);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace clarify::compiler

#pragma once

#include "compiler/inspect/markers.hpp"

namespace clarify::compiler {

/// Shows a debugger the source of a kernel that runs one work-item at a time.
///
/// The checks need scalars and pointers in registers, and barriers move all else about, so Clang's description of the
/// variables does not survive. Instead each work-item keeps a *view* in its private memory: its ids, a copy of each
/// variable that is in a register, and the address of each that is in memory. The variables are described anew,
/// relative to a stack slot that points at the view of the work-item that is running.
class DebugView {
public:
  /// Marks the assignments, and keeps the other variables whole.
  explicit DebugView(Kernel& kernel);

  /// Builds the view and keeps it up to date, and tells the runtime of each test that fails.
  void lower();
  /// Once the kernel is cut at its barriers.
  void describe();

private:
  struct Variable {
    llvm::DIVariable* source;
    const llvm::DILocation* location; ///< Null for a variable in local or global memory.
    std::uint64_t offsetBytes;
    bool isAddress;
  };
  class Describer;

  unsigned addVariable(Variable variable, std::uint64_t sizeBytes);
  void pin(llvm::IRBuilderBase& start, llvm::Value* storage, unsigned variable);
  void reportFailures(llvm::Value* view);

  Kernel& kernel_;
  llvm::DISubprogram* source_;
  std::vector<Variable> variables_;
  std::uint64_t sizeBytes_;
};

} // namespace clarify::compiler

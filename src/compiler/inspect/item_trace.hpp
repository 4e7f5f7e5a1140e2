#pragma once

#include "compiler/inspect/markers.hpp"
#include "compiler/inspect/source_types.hpp"

namespace clarify::compiler {

/// Makes one work-item note what it does, as the TraceEvents of the InspectionPlan. Notes hold only values that the
/// kernel has anyway, and a pointer as its object and offset, so no variable's address escapes and the checks find
/// what they always do.
class ItemTrace {
public:
  /// Notes the lines, and the assignments to variables that are about to become registers.
  explicit ItemTrace(Kernel& kernel);

  /// Notes the accesses that are left. Needs pointers in registers, to tell what they point into.
  void noteAccesses();
  /// Hands each block's notes to the runtime, behind one branch.
  void lower();

private:
  class Pointers;

  std::uint32_t addObject(llvm::StringRef name, std::uint32_t type, std::int32_t parameter = -1);
  std::uint32_t objectOf(llvm::Value* root);
  void noteLines(llvm::BasicBlock& block);
  void noteAssignments(const Declaration& declaration);
  void note(llvm::IRBuilderBase& builder, TraceEvent event, llvm::ArrayRef<llvm::Value*> operands);

  Kernel& kernel_;
  InspectionPlan& plan_;
  SourceTypes types_;
  llvm::DenseMap<const llvm::Value*, std::uint32_t> objects_;
};

} // namespace clarify::compiler

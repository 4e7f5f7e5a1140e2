#pragma once

#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/checks/memory_objects.hpp"

namespace clarify::compiler {

/// Which objects' contents each value may be computed from, also by way of other memory. With it the runtime tells a
/// fault that may only follow from another from one that cannot.
class Influences {
public:
  /// Fills ConcurrencyPlan::memories and ConcurrencyPlan::decidingMemories.
  Influences(Kernel& kernel, MemoryObjects& objects);

  MemorySet on(const llvm::Value* value) const { return values_.lookup(value); }
  /// Whether a work-item can get here from a barrier or a sub-group function.
  bool followsMeeting(const llvm::Instruction& access) const { return afterMeeting_.contains(&access); }

private:
  MemorySet setOf(llvm::Value* root);
  MemorySet read(llvm::Value* pointer);
  void write(llvm::Value* pointer, MemorySet sources);
  void add(MemorySet& set, MemorySet more);
  void visit(llvm::Instruction& instruction);
  void findAccessesAfterMeetings();

  Kernel& kernel_;
  MemoryObjects& objects_;
  PointerOrigins origins_;
  llvm::DenseMap<const llvm::Value*, MemorySet> values_;
  llvm::DenseMap<const llvm::Value*, MemorySet> contents_; ///< By pool.
  MemorySet anywhere_ = 0;                                 ///< What is stored through pointers of unknown origin.
  bool changed_ = true;
  llvm::DenseSet<const llvm::Instruction*> afterMeeting_;
};

} // namespace clarify::compiler

#pragma once

#include "diagnose/binding.hpp"

namespace clarify::diagnose {

/// Runs a launch that is bound to `replicas`, with pointers into its SVM translated meanwhile. Throws Unjudgeable.
void execute(runtime::Executable& executable, runtime::Launch launch, const Command& command, const Replicas& replicas);

/// The roots that a launch may write.
std::vector<capture::Id> outputsOf(const Command& command, const compiler::KernelInfo& kernel);

/// Runs a launch again and again from its inputs, in other ways than its replay did, whose outputs stay as they are.
/// Only the checks that keep a kernel inside its memory and make it end are on, and what they find is dropped.
class Reruns {
public:
  Reruns(const Command& command, BuiltProgram& program, BuiltProgram::Kernel& kernel, const Replicas& replayed);

  void plain();
  void inGroupsOf(const capture::Size3& localSize);
  void disturbed(compiler::ProbeKind kind, compiler::Disturbance disturbance);
  void exploitingOverflow(std::uint32_t useGroups);
  compiler::StoreTrace trace(capture::Id root, std::uint64_t offsetBytes);

  /// After the last run.
  const std::byte* bytesOf(capture::Id root) const { return replicas_.at(root)->data(); }

private:
  void run(runtime::Executable& executable, runtime::Launch launch);
  template <class T> void probe(compiler::ProbeKind kind, T& parameter);

  const Command& command_;
  BuiltProgram& program_;
  BuiltProgram::Kernel& kernel_;
  std::vector<capture::Id> outputs_;
  Replicas replicas_;
  runtime::Launch launch_;
};

} // namespace clarify::diagnose

#pragma once

#include "compiler/checks/concurrency/item_values.hpp"

namespace clarify::compiler {

/// What any one work-group may do, whatever its id, the arguments and the data are.
struct Rehearsal {
  /// One execution of an access.
  struct Step {
    unsigned access;
    Items items;
    Numbers offsets; ///< Empty if they are not known.
  };

  std::vector<Step> steps;
  /// Indices of the steps that can lie between the same two fences.
  std::vector<std::vector<unsigned>> intervals;
};

struct RehearsedAccess {
  llvm::Instruction* instruction;
  llvm::Value* offset;
};

/// Runs a group's work-items in lock-step, computing only what ItemValues knows. A branch on anything else goes both
/// ways, and a loop that only such a branch ends is run until nothing that is known changes any more. `fences` are the
/// barriers that order the accesses.
///
/// Gives nothing if that would take more than some tens of milliseconds, or if the control flow is irreducible.
std::optional<Rehearsal> rehearseGroup(const Kernel& kernel, llvm::ArrayRef<RehearsedAccess> accesses,
                                       llvm::ArrayRef<llvm::Instruction*> fences);

} // namespace clarify::compiler

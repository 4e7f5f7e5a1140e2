#pragma once

#include "compiler/primitives.hpp"
#include "compiler/vectorize/linear_address.hpp"

namespace clarify::compiler {

/// Loads, or stores, of neighbouring elements, which each work-item can make as one access to a record: `p[3 * i]`,
/// `p[3 * i + 1]` and `p[3 * i + 2]`, or the members of a struct. One transposition then replaces several gathers.
struct AccessGroup {
  struct Member {
    Access access;
    unsigned firstElement;
  };

  llvm::SmallVector<Member, 4> members; ///< In the order of the block.
  LinearAddress start;
  unsigned count = 0;

  /// Where the group runs: loads at the first, and stores at the last.
  llvm::Instruction* anchor() const {
    return (members.front().access.writes ? members.back() : members.front()).access.instruction;
  }
};

/// Also moves the guards of a group of loads up to its anchor.
std::vector<AccessGroup> groupAccesses(llvm::BasicBlock& block, const Kernel& kernel, const LaneShapes& shapes);

/// Whether the access is not atomic, and its elements are of a size that vectors are made of.
bool isOrdinary(const Access& access);

} // namespace clarify::compiler

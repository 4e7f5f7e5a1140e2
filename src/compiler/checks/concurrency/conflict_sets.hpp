#pragma once

#include "compiler/checks/concurrency/clock.hpp"
#include "compiler/checks/concurrency/shared_accesses.hpp"

namespace clarify::compiler {

/// The kinds of access that meet in one pool.
struct Company {
  bool writes = false;
  bool exposedAccess = false;
  bool exposedWrite = false;

  /// Not atomic with respect to all who can reach the memory.
  static bool isExposed(const SharedAccess& access) {
    return !access.atomic || access.scope < (access.isLocal() ? Scope::WorkGroup : Scope::Device);
  }
  void add(const SharedAccess& access) {
    writes |= access.writes;
    exposedAccess |= isExposed(access);
    exposedWrite |= isExposed(access) && access.writes;
  }
  /// For an access that has been added.
  bool conflictsWith(const SharedAccess& access) const {
    if (isExposed(access))
      return writes;
    return access.writes ? exposedAccess : exposedWrite;
  }
};

/// The places of the barriers that order a whole group's accesses to local memory.
llvm::SmallVector<llvm::Instruction*> localFences(llvm::ArrayRef<BarrierMark> barriers);

/// Indices of accesses, ascending.
using ConflictSet = llvm::SmallVector<unsigned>;

/// Parts the accesses into sets such that only members of one set can race, and leaves out those that cannot race at
/// all: where a pool is only read or only changed atomically, throughout the launch or, for local memory, between two
/// barriers.
std::vector<ConflictSet> findConflictSets(llvm::Function& function, llvm::ArrayRef<SharedAccess> accesses,
                                          llvm::ArrayRef<BarrierMark> barriers);

} // namespace clarify::compiler

#include "compiler/checks/concurrency/conflict_sets.hpp"

#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/CFG.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

/// Calls `visit` for what can run from `start` on until one of `ends`.
void walkInterval(Instruction* start, const DenseSet<Instruction*>& ends, function_ref<void(Instruction*)> visit) {
  SmallPtrSet<BasicBlock*, 16> entered;
  for (SmallVector<Instruction*> pending{start}; !pending.empty();)
    for (Instruction* next = pending.pop_back_val(); next && !ends.contains(next); next = next->getNextNode()) {
      visit(next);
      if (next->isTerminator())
        for (BasicBlock* successor : successors(next))
          if (entered.insert(successor).second)
            pending.push_back(&successor->front());
    }
}

} // namespace

SmallVector<Instruction*> localFences(ArrayRef<BarrierMark> barriers) {
  SmallVector<Instruction*> places;
  for (const BarrierMark& barrier : barriers)
    if (!barrier.ofSubGroup && (barrier.flags & LocalFence))
      places.push_back(barrier.place);
  return places;
}

std::vector<ConflictSet> findConflictSets(Function& function, ArrayRef<SharedAccess> accesses,
                                          ArrayRef<BarrierMark> barriers) {
  IntEqClasses sets(accesses.size());
  std::vector<bool> conflicts(accesses.size());
  const auto meet = [&](ArrayRef<unsigned> members) {
    DenseMap<Value*, Company> companies;
    for (const unsigned member : members)
      companies[accesses[member].pool].add(accesses[member]);
    DenseMap<Value*, unsigned> leaders;
    for (const unsigned member : members)
      if (Value* pool = accesses[member].pool; companies[pool].conflictsWith(accesses[member])) {
        conflicts[member] = true;
        sets.join(leaders.try_emplace(pool, member).first->second, member);
      }
  };

  SmallVector<unsigned> global;
  DenseMap<Instruction*, SmallVector<unsigned, 2>> localAt;
  for (const auto& [index, access] : enumerate(accesses))
    access.isLocal() ? localAt[access.instruction].push_back(index) : global.push_back(index);
  meet(global);

  DenseSet<Instruction*> fences;
  SmallVector<Instruction*> starts{&function.getEntryBlock().front()};
  for (Instruction* fence : localFences(barriers)) {
    fences.insert(fence);
    starts.push_back(fence->getNextNode());
  }
  for (Instruction* start : starts) {
    SmallVector<unsigned> members;
    walkInterval(start, fences, [&](Instruction* instruction) { members.append(localAt.lookup(instruction)); });
    meet(members);
  }

  MapVector<unsigned, ConflictSet> byLeader;
  for (unsigned index = 0; index < accesses.size(); ++index)
    if (conflicts[index])
      byLeader[sets.findLeader(index)].push_back(index);
  const auto found = make_second_range(byLeader);
  return {found.begin(), found.end()};
}

} // namespace clarify::compiler

#include "compiler/checks/concurrency/proofs.hpp"

#include "compiler/checks/concurrency/affine_access.hpp"
#include "compiler/checks/concurrency/conflict_sets.hpp"
#include "compiler/checks/concurrency/local_contests.hpp"
#include "compiler/checks/memory_objects.hpp"
#include "compiler/prepare/pointer_origins.hpp"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr unsigned mostClaimedAccesses = 256;

class Claimer {
public:
  Claimer(Kernel& kernel, MemoryObjects& objects, ArrayRef<SharedAccess> accesses, PointerCompanion& offsets)
      : kernel_(kernel), objects_(objects), accesses_(accesses), offsets_(offsets), dominators_(*kernel.function),
        loops_(dominators_) {}

  std::optional<DisjointClaim> claimOf(const ConflictSet& set) {
    if (set.size() > mostClaimedAccesses)
      return std::nullopt;
    DisjointClaim claim;
    for (const unsigned index : set) {
      const SharedAccess& access = accesses_[index];
      if (access.inCopy || access.isLocated())
        return std::nullopt;
      auto affine = describeAffine(kernel_, access, offsets_.of(access.address), dominators_, loops_,
                                   kernel_.code.concurrency.derivedValues);
      if (!affine)
        return std::nullopt;
      affine->object = objects_.indexOf(access.object);
      if (any_of(claim, [&](const AffineAccess& other) { return stepDifferently(*affine, other); }))
        return std::nullopt;
      if (!is_contained(claim, *affine))
        claim.push_back(std::move(*affine));
    }
    return claim;
  }

private:
  /// The runtime would nearly always refute such a claim, and the kernel be compiled twice. Two objects that overlap
  /// may well have equal pitches, though.
  static bool stepDifferently(const AffineAccess& a, const AffineAccess& b) {
    const auto idTerms = [](const AffineAccess& access) {
      return filter_to_vector(access.offsetBytes,
                              [](const IndexTerm& term) { return term.variable < IndexTerm::firstLoop; });
    };
    if (!a.split.dividend.empty() && !b.split.dividend.empty() && a.split != b.split)
      return true;
    return a.object == b.object && !idTerms(a).empty() && !idTerms(b).empty() && idTerms(a) != idTerms(b);
  }

  Kernel& kernel_;
  MemoryObjects& objects_;
  ArrayRef<SharedAccess> accesses_;
  PointerCompanion& offsets_;
  DominatorTree dominators_;
  LoopInfo loops_;
};

} // namespace

SmallVector<unsigned> findUnprovedAccesses(Kernel& kernel, MemoryObjects& objects, ArrayRef<SharedAccess> accesses) {
  const SmallVector<BarrierMark> barriers = findBarrierMarks(*kernel.function);
  PointerCompanion offsets = PointerCompanion::offsets(*kernel.function);
  std::vector<ConflictSet> sets = findConflictSets(*kernel.function, accesses, barriers);
  dropUncontested(kernel, accesses, barriers, offsets, sets);

  Claimer claimer(kernel, objects, accesses, offsets);
  std::vector<DisjointClaim>& claims = kernel.code.concurrency.claims;
  const auto isClaimed = [&](const ConflictSet& set) {
    // Each part of a non-uniform range has code of its own, which knows nothing of the other parts' indices.
    const bool seesAll =
        kernel.launch.uniformGroups || !kernel.code.dependsOnLocalSize || accesses[set.front()].isLocal();
    const auto claim = seesAll && claims.size() < ConcurrencyPlan::mostClaims ? claimer.claimOf(set) : std::nullopt;
    if (claim && !is_contained(claims, *claim))
      claims.push_back(*claim);
    return claim && !(kernel.launch.refutedClaims >> (find(claims, *claim) - claims.begin()) & 1);
  };

  BitVector unproved(accesses.size());
  for (const ConflictSet& set : sets)
    if (!isClaimed(set))
      for (const unsigned index : set)
        unproved.set(index);
  return to_vector(unproved.set_bits());
}

} // namespace clarify::compiler

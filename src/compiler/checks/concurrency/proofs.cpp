#include "compiler/checks/concurrency/proofs.hpp"

#include "compiler/checks/concurrency/affine_access.hpp"
#include "compiler/checks/concurrency/conflict_sets.hpp"
#include "compiler/checks/memory_objects.hpp"
#include "compiler/jit/run_passes.hpp"
#include "compiler/prepare/pointer_origins.hpp"
#include "compiler/primitives.hpp"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr unsigned mostClaimedAccesses = 256;
/// A tree over twice the largest group.
constexpr unsigned mostUnrolledTrips = 12;
constexpr const char* originMetadata = "clarify.origin";

bool hasBarrier(const Loop& loop) {
  return any_of(loop.blocks(), [](BasicBlock* block) {
    return any_of(*block, [](Instruction& step) { return primitiveOf(&step) == Primitive::Barrier; });
  });
}

bool isInnermostWithBarrier(const Loop* loop) {
  return hasBarrier(*loop) && none_of(loop->getSubLoops(), [](const Loop* inner) { return hasBarrier(*inner); });
}

/// The kernel as the proofs see it: itself, or a copy with loops unrolled.
class View {
public:
  View(const Kernel& original, ArrayRef<SharedAccess> originals)
      : kernel{original.info, original.launch, original.target, original.function, {.tiling = original.code.tiling}},
        accesses(originals), origins(to_vector(seq<unsigned>(originals.size()))) {
    const LoopInfo loops{DominatorTree(*kernel.function)};
    if (any_of(originals, [](const SharedAccess& access) { return access.isLocal(); }) &&
        any_of(loops.getLoopsInPreorder(), isInnermostWithBarrier))
      unrollCopy(originals);
  }
  View(const View&) = delete;
  View& operator=(const View&) = delete;
  ~View() {
    if (isCopy_)
      kernel.function->eraseFromParent();
  }

  Kernel kernel;
  SmallVector<SharedAccess> accesses;
  SmallVector<unsigned> origins; ///< For each access, the index of the original one.

private:
  void unrollCopy(ArrayRef<SharedAccess> originals) {
    ValueToValueMapTy copies;
    kernel.function = CloneFunction(kernel.function, copies);
    isCopy_ = true;
    const auto copyOf = [&](Value* value) { return isa<Constant>(value) ? value : &*copies[value]; };
    DenseMap<const MDNode*, SmallVector<unsigned, 2>> tagged;
    for (const auto& [index, access] : enumerate(originals)) {
      auto* copy = cast<Instruction>(copyOf(access.instruction));
      if (!copy->hasMetadata(originMetadata))
        copy->setMetadata(originMetadata, MDNode::getDistinct(copy->getContext(), {}));
      tagged[copy->getMetadata(originMetadata)].push_back(index);
    }

    PassRunner passes(kernel.target);
    passes.run(*kernel.function, "instsimplify,loop-simplify");
    const PassRunner::Analyses analyses = passes.analyze(*kernel.function);
    for (Loop* loop : analyses.loops.getLoopsInPreorder()) {
      const unsigned trips = isInnermostWithBarrier(loop) ? analyses.evolution.getSmallConstantTripCount(loop) : 0;
      addStringMetadataToLoop(loop, trips > 0 && trips <= mostUnrolledTrips + 1 ? "llvm.loop.unroll.full"
                                                                                : "llvm.loop.unroll.disable");
    }
    passes.run(*kernel.function, "loop(loop-unroll-full),instsimplify");
    removeUnreachableBlocks(*kernel.function);

    accesses.clear();
    origins.clear();
    for (const SharedAccess& access : findSharedAccesses(kernel))
      for (const unsigned index : tagged.lookup(access.instruction->getMetadata(originMetadata)))
        if (originals[index].writes == access.writes && copyOf(originals[index].object) == access.object) {
          accesses.push_back(access);
          origins.push_back(index);
        }
  }

  bool isCopy_ = false;
};

class Claimer {
public:
  Claimer(const View& view, MemoryObjects& objects, ArrayRef<SharedAccess> originals,
          std::vector<DerivedValue>& derived)
      : view_(view), objects_(objects), originals_(originals), derived_(derived), dominators_(*view.kernel.function),
        loops_(dominators_), offsets_(PointerCompanion::offsets(*view.kernel.function)) {}

  std::optional<DisjointClaim> claimOf(const ConflictSet& set) {
    if (set.size() > mostClaimedAccesses)
      return std::nullopt;
    DisjointClaim claim;
    for (const unsigned index : set) {
      const SharedAccess& access = view_.accesses[index];
      const SharedAccess& original = originals_[view_.origins[index]];
      if (original.inCopy || original.isLocated())
        return std::nullopt;
      auto affine = describeAffine(view_.kernel, access, offsets_.of(access.address), dominators_, loops_, derived_);
      if (!affine)
        return std::nullopt;
      affine->object = objects_.indexOf(original.object);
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

  const View& view_;
  MemoryObjects& objects_;
  ArrayRef<SharedAccess> originals_;
  std::vector<DerivedValue>& derived_;
  DominatorTree dominators_;
  LoopInfo loops_;
  PointerCompanion offsets_;
};

} // namespace

SmallVector<unsigned> findUnprovedAccesses(Kernel& kernel, MemoryObjects& objects, ArrayRef<SharedAccess> accesses) {
  const View view(kernel, accesses);
  Claimer claimer(view, objects, accesses, kernel.code.concurrency.derivedValues);
  BitVector unproved(accesses.size());
  const auto giveUp = [&](const ConflictSet& set) {
    for (const unsigned index : set)
      unproved.set(view.origins[index]);
  };

  std::vector<std::pair<ConflictSet, DisjointClaim>> claimed;
  for (ConflictSet& set :
       findConflictSets(*view.kernel.function, view.accesses, findBarrierMarks(*view.kernel.function))) {
    // Each part of a non-uniform range has code of its own, which knows nothing of the other parts' indices.
    const bool seesAll =
        kernel.launch.uniformGroups || !kernel.code.dependsOnLocalSize || view.accesses[set.front()].isLocal();
    if (auto claim = seesAll && claimed.size() < ConcurrencyPlan::mostClaims ? claimer.claimOf(set) : std::nullopt)
      claimed.emplace_back(std::move(set), std::move(*claim));
    else
      giveUp(set);
  }
  erase_if(claimed, [&](const auto& each) {
    return all_of(each.first, [&](unsigned index) { return unproved.test(view.origins[index]); });
  });

  std::vector<DisjointClaim>& claims = kernel.code.concurrency.claims;
  for (auto& [set, claim] : claimed) {
    if (!is_contained(claims, claim))
      claims.push_back(claim);
    if (kernel.launch.refutedClaims >> (find(claims, claim) - claims.begin()) & 1)
      giveUp(set);
  }
  return to_vector(unproved.set_bits());
}

} // namespace clarify::compiler

#include "compiler/checks/concurrency/proofs.hpp"

#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/checks/concurrency/affine_access.hpp"
#include "compiler/checks/concurrency/conflict_sets.hpp"
#include "compiler/checks/concurrency/local_contests.hpp"
#include "compiler/checks/memory_objects.hpp"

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

  const LoopInfo& loops() const { return loops_; }

  /// Takes the accesses that claims cover out of `set`. True if no two work-items write one place.
  bool dropClaimed(ConflictSet& set) {
    // Each part of a non-uniform range has code of its own, which knows nothing of the other parts' indices.
    const bool seesAll =
        kernel_.launch.uniformGroups || !kernel_.code.dependsOnLocalSize || accesses_[set.front()].isLocal();
    if (!seesAll || set.size() > mostClaimedAccesses)
      return false;
    const auto forms = map_to_vector(set, [&](unsigned index) { return describe(accesses_[index]); });

    // A work-item that reads where it alone may write needs no shadow for the read, whatever the others read.
    SmallVector<Form> own;
    ConflictSet rest;
    for (const auto& [index, form] : zip_equal(set, forms)) {
      const auto writesThere = [&read = form](const Form& other) {
        return read && other && other->writes && other->object == read->object &&
               other->offsetBytes == read->offsetBytes;
      };
      const bool isOwnRead = !accesses_[index].writes && any_of(forms, writesThere);
      if (isOwnRead || accesses_[index].writes)
        own.push_back(form);
      if (!isOwnRead)
        rest.push_back(index);
    }
    // Both claims are made in any case, so that each has the same index in every variant of the kernel.
    const bool coversOwn = rest.size() < set.size() && own.size() < set.size() && claim(own);
    if (claim(forms))
      set.clear();
    else if (coversOwn)
      set = std::move(rest);
    return coversOwn || set.empty();
  }

private:
  using Form = std::optional<AffineAccess>;

  Form describe(const SharedAccess& access) {
    if (access.inCopy || access.isLocated())
      return std::nullopt;
    Form form = describeAffine(kernel_, access, offsets_.of(access.address), dominators_, loops_,
                               kernel_.code.concurrency.derivedValues);
    if (form)
      form->object = objects_.indexOf(access.object);
    return form;
  }

  /// False if the claim cannot be made, or has been refuted.
  bool claim(ArrayRef<Form> forms) {
    DisjointClaim made;
    for (const Form& form : forms) {
      if (!form || any_of(made, [&](const AffineAccess& other) { return splitDifferently(*form, other); }))
        return false;
      if (!is_contained(made, *form))
        made.push_back(*form);
    }
    std::vector<DisjointClaim>& claims = kernel_.code.concurrency.claims;
    const std::size_t index = find(claims, made) - claims.begin();
    if (index == ConcurrencyPlan::mostClaims)
      return false;
    if (index == claims.size())
      claims.push_back(std::move(made));
    return !(kernel_.launch.refutedClaims >> index & 1);
  }

  static bool splitDifferently(const AffineAccess& a, const AffineAccess& b) {
    return !a.split.dividend.empty() && !b.split.dividend.empty() && a.split != b.split;
  }

  Kernel& kernel_;
  MemoryObjects& objects_;
  ArrayRef<SharedAccess> accesses_;
  PointerCompanion& offsets_;
  DominatorTree dominators_;
  LoopInfo loops_;
};

} // namespace

Unproved findUnprovedAccesses(Kernel& kernel, MemoryObjects& objects, ArrayRef<SharedAccess> accesses) {
  const SmallVector<BarrierMark> barriers = findBarrierMarks(*kernel.function);
  PointerCompanion offsets = PointerCompanion::offsets(*kernel.function);
  std::vector<ConflictSet> sets = findConflictSets(*kernel.function, accesses, barriers);
  dropUncontested(kernel, accesses, barriers, offsets, sets);

  Claimer claimer(kernel, objects, accesses, offsets);
  BitVector unproved(accesses.size());
  BitVector hasManyWriters(accesses.size());
  for (ConflictSet& set : sets) {
    const bool writersAreApart = claimer.dropClaimed(set);
    for (const unsigned index : set) {
      unproved.set(index);
      if (!writersAreApart)
        hasManyWriters.set(index);
      if (accesses[index].isLocal())
        wantValuesFor(kernel, offsets.of(accesses[index].address), claimer.loops());
    }
  }
  return {to_vector(unproved.set_bits()), hasManyWriters};
}

} // namespace clarify::compiler

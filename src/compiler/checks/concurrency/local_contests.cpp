#include "compiler/checks/concurrency/local_contests.hpp"

#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/checks/concurrency/affine_access.hpp"
#include "compiler/checks/concurrency/rehearsal.hpp"
#include "compiler/device_limits.hpp"
#include "compiler/primitives.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

/// Who reaches some bytes, and how.
struct Visitors {
  static constexpr unsigned nobody = -1;
  static constexpr unsigned several = -2;

  unsigned item = nobody;
  Company company;

  void add(unsigned visitor, const SharedAccess& access) {
    item = item == nobody || item == visitor ? visitor : several;
    company.add(access);
  }
  bool contest(const SharedAccess& access) const { return item == several && company.conflictsWith(access); }
};

/// Judges the steps of one interval that reach one object.
class Contest {
public:
  Contest(ArrayRef<const Rehearsal::Step*> steps, ArrayRef<const SharedAccess*> accesses)
      : steps_(steps), accesses_(accesses) {
    std::uint64_t bits = 0;
    std::uint64_t end = 0;
    for (const Rehearsal::Step* step : steps) {
      const SharedAccess& access = *accesses[step->access];
      everywhere_.add(access);
      if (step->offsets.empty())
        (anywhere_ ? *anywhere_ : anywhere_.emplace()).add(access);
      forEachReach(*step, [&](unsigned, std::uint64_t offset) {
        bits |= offset | access.bytes;
        end = std::max(end, offset + access.bytes);
      });
    }
    cellBytes_ = std::max<std::uint64_t>(bits & -bits, 1);
    cells_.resize(end / cellBytes_);
  }

  void markContested(BitVector& contested) {
    for (const Rehearsal::Step* step : steps_) {
      const SharedAccess& access = *accesses_[step->access];
      // Any work-item may do the work of an asynchronous copy.
      forEachCell(*step,
                  [&](unsigned item, Visitors& cell) { cell.add(access.inCopy ? Visitors::several : item, access); });
    }
    for (const Rehearsal::Step* step : steps_) {
      const SharedAccess& access = *accesses_[step->access];
      std::optional<Company> strangers = step->offsets.empty() ? everywhere_ : anywhere_;
      if (strangers)
        strangers->add(access);
      bool meets = strangers && strangers->conflictsWith(access);
      forEachCell(*step, [&](unsigned, const Visitors& cell) { meets |= cell.contest(access); });
      if (meets)
        contested.set(step->access);
    }
  }

private:
  /// Leaves out offsets that lie in no object.
  static void forEachReach(const Rehearsal::Step& step, auto visit) {
    if (!step.offsets.empty())
      for (const unsigned item : step.items.set_bits())
        if (step.offsets[item] < limits::localMemoryBytes)
          visit(item, step.offsets[item]);
  }

  void forEachCell(const Rehearsal::Step& step, auto visit) {
    const std::uint64_t count = accesses_[step.access]->bytes / cellBytes_;
    forEachReach(step, [&](unsigned item, std::uint64_t offset) {
      for (Visitors& cell : MutableArrayRef(cells_).slice(offset / cellBytes_, count))
        visit(item, cell);
    });
  }

  ArrayRef<const Rehearsal::Step*> steps_;
  ArrayRef<const SharedAccess*> accesses_;
  Company everywhere_;
  std::optional<Company> anywhere_; ///< Of the steps whose offsets are not known.
  std::uint64_t cellBytes_;
  std::vector<Visitors> cells_;
};

} // namespace

void dropUncontested(const Kernel& kernel, ArrayRef<SharedAccess> accesses, ArrayRef<BarrierMark> barriers,
                     PointerCompanion& offsets, std::vector<ConflictSet>& sets) {
  const auto isLocal = [&](const ConflictSet& set) { return accesses[set.front()].isLocal(); };
  SmallVector<const SharedAccess*> members;
  SmallVector<RehearsedAccess> rehearsed;
  for (const ConflictSet& set : make_filter_range(sets, isLocal))
    for (const unsigned index : set) {
      members.push_back(&accesses[index]);
      rehearsed.push_back({accesses[index].instruction, offsets.of(accesses[index].address)});
    }
  const auto rehearsal = members.empty() ? std::nullopt : rehearseGroup(kernel, rehearsed, localFences(barriers));
  if (!rehearsal)
    return;

  BitVector contested(members.size());
  for (const std::vector<unsigned>& interval : rehearsal->intervals) {
    SmallMapVector<Value*, SmallVector<const Rehearsal::Step*>, 2> byPool;
    for (const unsigned index : interval)
      byPool[members[rehearsal->steps[index].access]->pool].push_back(&rehearsal->steps[index]);
    for (const auto& [pool, steps] : byPool)
      Contest(steps, members).markContested(contested);
  }

  BitVector proved(accesses.size());
  for (const unsigned member : contested.flip().set_bits())
    proved.set(members[member] - accesses.data());
  for (ConflictSet& set : sets)
    erase_if(set, [&](unsigned index) { return proved[index]; });
  erase_if(sets, [](const ConflictSet& set) { return set.empty(); });
}

void wantValuesFor(Kernel& kernel, Value* offset, const LoopInfo& loops) {
  SmallVector<unsigned> parameters;
  SmallSetVector<Value*, 16> causes;
  causes.insert(offset);
  for (std::size_t i = 0; i < causes.size(); ++i) {
    auto* cause = dyn_cast<Instruction>(causes[i]);
    if (isa<Constant>(causes[i]) || primitiveOf(causes[i]) == Primitive::Item)
      continue;
    if (auto* load = dyn_cast_or_null<LoadInst>(cause)) {
      const auto index = parameterReadBy(kernel, *load);
      if (!index || kernel.info.parameters[*index].kind != ParameterKind::Value ||
          kernel.launch.parameters[*index].known)
        return;
      parameters.push_back(*index);
      continue;
    }
    if (!cause || !(isa<PHINode>(cause) || isIntegerArithmetic(cause)))
      return;
    causes.insert_range(cause->operand_values());
    SmallVector<BasicBlock*> exiting;
    if (isa<PHINode>(cause) && loops.isLoopHeader(cause->getParent()))
      loops.getLoopFor(cause->getParent())->getExitingBlocks(exiting);
    for (BasicBlock* block : exiting)
      causes.insert(block->getTerminator()->getOperand(0));
  }
  std::vector<std::uint32_t>& wanted = kernel.code.concurrency.wantedValues;
  copy_if(parameters, std::back_inserter(wanted), [&](unsigned index) { return !is_contained(wanted, index); });
}

} // namespace clarify::compiler

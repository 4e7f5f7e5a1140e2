#include "compiler/checks/concurrency/rehearsal.hpp"

#include "compiler/analysis/flow_graph.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Dominators.h>

#include <map>

using namespace llvm;

namespace clarify::compiler {
namespace {

/// In operations of one work-item.
constexpr std::int64_t mostWork = 16'000'000;
constexpr std::int64_t workPerAccess = 4;
/// Of a loop that may end at any time, but also has a known bound.
constexpr unsigned mostUncertainIterations = 300;

/// Those who may have reached a block, by the edges that were taken so far.
struct Arrival {
  Items items;
  SmallSetVector<unsigned, 2> intervals; ///< That are open.
  std::vector<Numbers> phis;             ///< Each is empty if it is not known.
};

class Rehearser {
public:
  Rehearser(const Kernel& kernel, ArrayRef<RehearsedAccess> accesses, ArrayRef<Instruction*> fences)
      : function_(*kernel.function), accesses_(accesses), fences_(fences.begin(), fences.end()),
        loops_(DominatorTree(function_)), values_(kernel.code.tiling.items) {
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function_)) {
      const Loop* loop = loops_.getLoopFor(block);
      levels_[loop].push_back(block);
      if (loops_.isLoopHeader(block))
        levels_[loop->getParentLoop()].push_back(block);
    }
    for (const auto& [index, access] : enumerate(accesses))
      accessesAt_[access.instruction].push_back(index);
    findWhatMatters();
  }

  std::optional<Rehearsal> run() {
    result_.intervals.emplace_back();
    Arrival& start = arrivals_[&function_.getEntryBlock()];
    start.items.resize(values_.itemCount(), true);
    start.intervals.insert(0);
    runLevel(nullptr);
    return work_ <= mostWork ? std::optional(std::move(result_)) : std::nullopt;
  }

private:
  struct LoopState {
    Items left;           ///< Those who may have taken an exit.
    bool bounded = false; ///< The condition of an exit was known in this iteration.
  };

  void findWhatMatters() {
    const auto enter = [&](const Instruction* instruction) {
      for (const Loop* loop = loops_.getLoopFor(instruction->getParent()); loop; loop = loop->getParentLoop())
        enteredLoops_.insert(loop);
    };
    for_each(fences_, enter);
    for (const RehearsedAccess& access : accesses_) {
      enter(access.instruction);
      needed_.insert(access.offset);
    }
    for (BasicBlock& block : function_)
      if (Value* condition = conditionOf(block))
        needed_.insert(condition);
    for (std::size_t i = 0; i < needed_.size(); ++i)
      if (isa<PHINode>(needed_[i]) || isIntegerArithmetic(needed_[i]))
        needed_.insert_range(cast<User>(needed_[i])->operand_values());
  }

  static Value* conditionOf(BasicBlock& block) {
    Instruction* end = block.getTerminator();
    return end->getNumSuccessors() > 1 ? end->getOperand(0) : nullptr;
  }

  void runLevel(const Loop* level) {
    for (BasicBlock* block : levels_.find(level)->second) {
      if (!arrivals_.contains(block) || work_ > mostWork)
        continue;
      const Loop* loop = loops_.getLoopFor(block);
      if (loop == level)
        runBlock(*block);
      else if (enteredLoops_.contains(loop))
        runLoop(*loop);
      else
        skipLoop(*loop);
    }
  }

  Arrival takeArrival(const BasicBlock* block) { return std::move(arrivals_.extract(block).mapped()); }

  void skipLoop(const Loop& loop) {
    const Arrival arrival = takeArrival(loop.getHeader());
    SmallVector<Loop::Edge> exits;
    loop.getExitEdges(exits);
    for (const auto& [from, to] : exits)
      takeEdge(from, to, arrival, arrival.items);
  }

  void runLoop(const Loop& loop) {
    LoopState& state = states_[&loop] = {};
    bool isUncertain = false;
    // An iteration that changes nothing is run twice, so that its end meets its start.
    for (unsigned iteration = 0, unchanged = 0; unchanged < 2 && work_ <= mostWork; ++iteration) {
      state.bounded = false;
      runLevel(&loop);
      const auto next = arrivals_.find(loop.getHeader());
      if (next == arrivals_.end())
        break;
      isUncertain |= state.left.anyCommon(next->second.items);
      const bool generalizes = isUncertain && (!state.bounded || iteration >= mostUncertainIterations);
      unchanged = generalizes && !forgetChanges(*loop.getHeader(), next->second) ? unchanged + 1 : 0;
    }
    arrivals_.erase(loop.getHeader());
    if (!isUncertain)
      return;
    for (const BasicBlock* block : loop.blocks())
      for (const Instruction& instruction : *block)
        values_.assign(&instruction, nullptr, state.left);
  }

  /// Gives up on the phis that the next iteration would change. False if there are none.
  bool forgetChanges(BasicBlock& header, Arrival& next) {
    bool changed = false;
    for (auto [phi, numbers] : zip_equal(header.phis(), next.phis)) {
      const Numbers* now = values_.of(&phi, next.items);
      if (now && !numbers.empty() && agree(*now, numbers, next.items))
        continue;
      changed |= now != nullptr;
      numbers.clear();
    }
    return changed;
  }

  static bool agree(const Numbers& a, const Numbers& b, const Items& items) {
    return all_of(items.set_bits(), [&](unsigned item) { return a[item] == b[item]; });
  }

  void runBlock(BasicBlock& block) {
    Arrival here = takeArrival(&block);
    const std::int64_t cost = 16 + std::int64_t{here.items.count()};
    for (auto [phi, numbers] : zip_equal(block.phis(), here.phis))
      values_.assign(&phi, numbers.empty() ? nullptr : &numbers, here.items);

    for (Instruction& instruction : make_range(block.getFirstNonPHIIt(), block.end())) {
      if (needed_.contains(&instruction)) {
        values_.evaluate(instruction, here.items);
        work_ += values_.of(&instruction, here.items) ? cost : 1;
      }
      for (const unsigned access : accessesAt_.lookup(&instruction))
        addStep(access, here);
      if (fences_.contains(&instruction) && here.items.all()) {
        here.intervals.clear();
        here.intervals.insert(result_.intervals.size());
        result_.intervals.emplace_back();
      }
    }
    work_ += cost;
    branch(block, here);
  }

  void addStep(unsigned access, const Arrival& here) {
    for (const unsigned interval : here.intervals)
      result_.intervals[interval].push_back(result_.steps.size());
    const Numbers* offsets = values_.of(accesses_[access].offset, here.items);
    result_.steps.push_back({access, here.items, offsets ? *offsets : Numbers()});
    work_ += workPerAccess * static_cast<std::int64_t>(values_.itemCount() * here.intervals.size());
  }

  void branch(BasicBlock& block, const Arrival& here) {
    Value* condition = conditionOf(block);
    const Numbers* decisions =
        condition && isa<BranchInst>(block.getTerminator()) ? values_.of(condition, here.items) : nullptr;
    if (const Loop* loop = loops_.getLoopFor(&block); decisions && loop && loop->isLoopExiting(&block))
      states_[loop].bounded = true;
    for (const auto [side, target] : enumerate(successors(&block))) {
      Items taking = here.items;
      if (decisions)
        for (const unsigned item : here.items.set_bits())
          taking[item] = (*decisions)[item] != side;
      if (taking.any())
        takeEdge(&block, target, here, taking);
    }
  }

  void takeEdge(BasicBlock* from, BasicBlock* to, const Arrival& here, const Items& taking) {
    for (const Loop* loop = loops_.getLoopFor(from); loop && !loop->contains(to); loop = loop->getParentLoop())
      states_[loop].left |= taking;

    const auto [place, isFirst] = arrivals_.try_emplace(to);
    Arrival& there = place->second;
    Items again = taking;
    again &= there.items;
    for (const auto& [index, phi] : enumerate(to->phis())) {
      const Numbers* numbers =
          needed_.contains(&phi) ? values_.of(phi.getIncomingValueForBlock(from), taking) : nullptr;
      if (isFirst)
        there.phis.push_back(numbers ? *numbers : Numbers());
      else if (Numbers& kept = there.phis[index]; !numbers || kept.empty() || !agree(kept, *numbers, again))
        kept.clear();
      else
        for (const unsigned item : taking.set_bits())
          kept[item] = (*numbers)[item];
    }
    there.items |= taking;
    there.intervals.insert_range(here.intervals);
  }

  Function& function_;
  ArrayRef<RehearsedAccess> accesses_;
  DenseSet<const Instruction*> fences_;
  LoopInfo loops_;
  ItemValues values_;
  /// By loop, in reverse post-order: its own blocks, and the headers of the loops just inside it.
  DenseMap<const Loop*, SmallVector<BasicBlock*>> levels_;
  DenseMap<const Instruction*, SmallVector<unsigned, 2>> accessesAt_;
  SetVector<const Value*> needed_;
  DenseSet<const Loop*> enteredLoops_; ///< Those with accesses or fences.

  std::map<const BasicBlock*, Arrival> arrivals_;
  std::map<const Loop*, LoopState> states_;
  std::int64_t work_ = 0;
  Rehearsal result_;
};

} // namespace

std::optional<Rehearsal> rehearseGroup(const Kernel& kernel, ArrayRef<RehearsedAccess> accesses,
                                       ArrayRef<Instruction*> fences) {
  return isReducible(*kernel.function) ? Rehearser(kernel, accesses, fences).run() : std::nullopt;
}

} // namespace clarify::compiler

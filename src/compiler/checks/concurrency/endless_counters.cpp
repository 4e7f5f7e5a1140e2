#include "compiler/checks/concurrency/endless_counters.hpp"

#include "compiler/analysis/loop_slices.hpp"
#include "compiler/checks/concurrency/frame.hpp"
#include "compiler/checks/operand_test.hpp"
#include "compiler/checks/source_notes.hpp"

#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace clarify::compiler {
namespace {

constexpr std::size_t mostSteps = 32;

bool isPure(const Instruction& step) {
  if (const auto* call = dyn_cast<CallInst>(&step))
    return call->doesNotAccessMemory() && !call->isConvergent();
  return isa<BinaryOperator, CastInst, CmpInst, SelectInst, FreezeInst, GetElementPtrInst>(step) ||
         (isa<LoadInst>(step) && step.hasMetadata(LLVMContext::MD_invariant_load));
}

/// A loop whose exit follows from one integer variable by arithmetic alone.
class CountedLoop {
public:
  static std::optional<CountedLoop> of(const Loop& loop) {
    BasicBlock* exiting = loop.getExitingBlock();
    auto* exit = exiting ? dyn_cast<BranchInst>(exiting->getTerminator()) : nullptr;
    if (!exit || !exit->isConditional() || !isInSource(*exit) || !loop.getLoopPreheader() || !loop.getLoopLatch())
      return std::nullopt;
    // A condition that always holds is left to watchEndlessLoops, which lets the loop show its other faults first.
    auto* condition = dyn_cast<Instruction>(exit->getCondition());
    if (!condition || simplifyInstruction(condition, condition->getDataLayout()))
      return std::nullopt;
    const LoopSlice slice = sliceOf(loop, condition);
    const auto isCarried = [&](Instruction* step) {
      return isa<PHINode>(step) && step->getParent() == loop.getHeader();
    };
    const auto counter = find_if(slice, isCarried);
    if (counter == slice.end() || !(*counter)->getType()->isIntegerTy() || slice.size() > mostSteps ||
        any_of(slice, [&](Instruction* step) { return step != *counter && !isPure(*step); }))
      return std::nullopt;
    return CountedLoop(loop, *exit, *cast<PHINode>(*counter));
  }

  BranchInst& exit() const { return *exit_; }
  Instruction& entry() const { return *loop_->getLoopPreheader()->getTerminator(); }

  /// Built in front of the entry.
  Value* isEndless() {
    const DataLayout& layout = exit_->getDataLayout();
    IRBuilder<InstSimplifyFolder> builder(exit_->getContext(), InstSimplifyFolder(layout));
    builder.SetInsertPoint(&entry());
    const auto goesOnAt = [&](Value* count) {
      Value* condition = valueAt(exit_->getCondition(), count);
      return loop_->contains(exit_->getSuccessor(0)) ? condition : builder.CreateNot(condition);
    };
    Value* start = counter_->getIncomingValueForBlock(loop_->getLoopPreheader());
    Value* next = valueAt(counter_->getIncomingValueForBlock(loop_->getLoopLatch()), start);
    Value* endless = builder.CreateAnd(builder.CreateICmpEQ(next, start), goesOnAt(start));
    if (comparesWithBound()) {
      const unsigned bits = counter_->getType()->getIntegerBitWidth();
      Value* always = builder.getTrue();
      for (const APInt& extreme : {APInt::getMinValue(bits), APInt::getMaxValue(bits), APInt::getSignedMinValue(bits),
                                   APInt::getSignedMaxValue(bits)})
        always = builder.CreateAnd(always, goesOnAt(builder.getInt(extreme)));
      endless = builder.CreateOr(endless, always);
    }
    return endless;
  }

private:
  CountedLoop(const Loop& loop, BranchInst& exit, PHINode& counter) : loop_(&loop), exit_(&exit), counter_(&counter) {}

  /// Such a condition holds for all counts if it does for the extremes.
  bool comparesWithBound() const {
    const auto* comparison = dyn_cast<ICmpInst>(exit_->getCondition());
    return comparison && comparison->isRelational() && any_of(seq(2U), [&](unsigned side) {
             return match(comparison->getOperand(side), m_ZExtOrSExtOrSelf(m_Specific(counter_))) &&
                    !sliceOf(*loop_, comparison->getOperand(1 - side)).contains(counter_);
           });
  }

  /// What `value` is in an iteration that begins with the counter at `count`.
  Value* valueAt(Value* value, Value* count) {
    auto* step = dyn_cast<Instruction>(value);
    if (!step || !loop_->contains(step) || step == counter_)
      return step == counter_ ? count : value;
    if (Value* known = values_.lookup({step, count}))
      return known;
    Instruction* copy = step->clone();
    for (Use& operand : copy->operands())
      operand = valueAt(operand, count);
    copy->dropPoisonGeneratingAnnotations();
    copy->insertBefore(entry().getIterator());
    Value* simpler = simplifyInstruction(copy, copy->getDataLayout());
    if (simpler)
      copy->eraseFromParent();
    return values_[{step, count}] = simpler ? simpler : copy;
  }

  const Loop* loop_;
  BranchInst* exit_;
  PHINode* counter_;
  DenseMap<std::pair<Value*, Value*>, Value*> values_;
};

struct Alarm {
  BranchInst* exit;
  Instruction* entry;
  Value* isEndless;
};

} // namespace

void watchEndlessCounters(Kernel& kernel, Clock& clock) {
  const LoopInfo loops{DominatorTree(*kernel.function)};
  SmallVector<Alarm> alarms;
  for (const Loop* loop : loops.getLoopsInPreorder())
    if (std::optional<CountedLoop> counted = CountedLoop::of(*loop))
      if (Value* isEndless = counted->isEndless(); !match(isEndless, m_Zero()))
        alarms.push_back({&counted->exit(), &counted->entry(), isEndless});

  for (const auto& [exit, entry, isEndless] : alarms) {
    BasicBlock* before = entry->getParent();
    IRBuilder<> builder(onlyIf(isEndless, *entry));
    // It stands for the user's branch, whose bound may be uninitialised.
    copySourceMark(*exit, *before->getTerminator());
    endLaunch(builder, kernel.addSite({}, *exit), clock.stamp(builder));
  }
}

} // namespace clarify::compiler

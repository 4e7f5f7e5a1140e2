#include "compiler/checks/concurrency/endless_loops.hpp"

#include "compiler/analysis/loop_slices.hpp"
#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/checks/barrier_iterations.hpp"
#include "compiler/checks/concurrency/frame.hpp"
#include "compiler/checks/concurrency/shared_accesses.hpp"
#include "compiler/checks/operand_test.hpp"
#include "compiler/checks/source_notes.hpp"
#include "compiler/primitives.hpp"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr unsigned sampleShift = 12;
constexpr std::uint64_t leastRunawayIterations = 1 << 20;

struct Suspect {
  Instruction* exit; ///< One of the user's branches.
  PHINode* iteration;
  SmallVector<PHINode*> state;      ///< Of a loop that may go round in circles.
  SmallVector<Instruction*> probes; ///< Of a search. A loop with neither has no way out.
};

bool isNeverTaken(const Loop::Edge& exit) {
  auto* branch = dyn_cast<BranchInst>(exit.first->getTerminator());
  auto* comparison = branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
  const auto* known = comparison
                          ? dyn_cast_or_null<ConstantInt>(simplifyInstruction(comparison, comparison->getDataLayout()))
                          : nullptr;
  return known && branch->getSuccessor(known->isZero()) != exit.second;
}

/// Whether the loop's next iteration depends on more than the values that it carries.
bool hasHiddenState(const Kernel& kernel, const Loop& loop, const LoopSlice& slice) {
  PointerOrigins origins;
  SmallPtrSet<Value*, 4> written;
  bool writesAnywhere = false;
  for (BasicBlock* block : loop.blocks())
    for (Instruction& step : *block) {
      const Access access = accessOf(step);
      writesAnywhere |= isa<MemIntrinsic>(step);
      for (Value* root : access.writes ? origins.roots(*access.pointer) : ArrayRef<Value*>()) {
        written.insert(poolOf(kernel, root));
        writesAnywhere |= !isa<Argument, AllocaInst, GlobalVariable>(root);
      }
    }
  const auto mayChange = [&](Value* root) {
    return isa<Argument, AllocaInst, GlobalVariable>(root) ? writesAnywhere || written.contains(poolOf(kernel, root))
                                                           : true;
  };
  return any_of(slice, [&](Instruction* step) {
    if (auto* call = dyn_cast<CallInst>(step); call && call->isConvergent() && primitiveOf(call) != Primitive::None)
      return true;
    const Access access = accessOf(*step);
    return access && (step->isAtomic() || step->isVolatile() || any_of(origins.roots(*access.pointer), mayChange));
  });
}

/// All that bears on when the loop ends. That is less than all its branches if each iteration tests each exit.
LoopSlice courseOf(const Loop& loop, const DominatorTree& dominators) {
  LoopSlice exits = exitSliceOf(loop);
  const auto dependsOnPath = [&](Instruction* step) {
    return isa<PHINode>(step) ? step->getParent() != loop.getHeader()
                              : step->isTerminator() && !dominators.dominates(step->getParent(), loop.getLoopLatch());
  };
  if (loop.getLoopLatch() && none_of(exits, dependsOnPath))
    return exits;
  SmallVector<Value*> branches;
  for (BasicBlock* block : loop.blocks())
    branches.push_back(block->getTerminator());
  return sliceOf(loop, branches);
}

/// The variables that decide the loop's course, if they might come round to earlier values.
SmallVector<PHINode*> cyclicStateOf(const Kernel& kernel, const Loop& loop, const DominatorTree& dominators) {
  const auto carriedIn = [&](const LoopSlice& slice) {
    SmallVector<PHINode*> phis;
    for (PHINode& phi : loop.getHeader()->phis())
      if (slice.contains(&phi) && !phi.hasConstantValue())
        phis.push_back(&phi);
    return phis;
  };
  const auto isCounter = [](PHINode* phi) {
    BinaryOperator* step = nullptr;
    Value* start = nullptr;
    Value* amount = nullptr;
    return phi->getType()->isPointerTy() ||
           (phi->getType()->isIntegerTy() && matchSimpleRecurrence(phi, step, start, amount));
  };
  if (any_of(carriedIn(exitSliceOf(loop)), isCounter))
    return {};
  const LoopSlice slice = courseOf(loop, dominators);
  SmallVector<PHINode*> state = carriedIn(slice);
  const auto isScalar = [](PHINode* phi) {
    return phi->getType()->isIntegerTy() || phi->getType()->isFloatingPointTy();
  };
  return all_of(state, isScalar) && !hasHiddenState(kernel, loop, slice) ? state : SmallVector<PHINode*>();
}

/// The guarded loads that decide the loop's exits, if it has no other exit. Out of bounds they give zero for ever.
SmallVector<Instruction*> probesOf(const Loop& loop, ArrayRef<Loop::Edge> exits) {
  SmallVector<Instruction*> probes;
  for (const Loop::Edge& exit : exits) {
    const LoopSlice slice = sliceOf(loop, exit.first->getTerminator());
    const auto probe = find_if(slice, [&](Instruction* step) {
      return isa<LoadInst>(step) && splitGuard(step->getOperand(0)).allowed &&
             any_of(sliceOf(loop, step), IsaPred<PHINode>);
    });
    if (probe == slice.end())
      return {};
    probes.push_back(*probe);
  }
  return probes;
}

std::optional<Suspect> examine(const Kernel& kernel, const Loop& loop, const DominatorTree& dominators) {
  SmallVector<Loop::Edge> exits;
  loop.getExitEdges(exits);
  if (exits.empty() || !isInSource(*exits.front().first->getTerminator()))
    return std::nullopt;
  const bool hasWayOut = !all_of(exits, isNeverTaken);
  SmallVector<PHINode*> state = hasWayOut ? cyclicStateOf(kernel, loop, dominators) : SmallVector<PHINode*>();
  SmallVector<Instruction*> probes = hasWayOut && state.empty() ? probesOf(loop, exits) : SmallVector<Instruction*>();
  if (hasWayOut && state.empty() && probes.empty())
    return std::nullopt;
  return Suspect{exits.front().first->getTerminator(), countIterations(loop), std::move(state), std::move(probes)};
}

/// Goes on building in a block that runs in front of `place` in the sampled iterations.
void enterSample(IRBuilder<>& builder, const Suspect& suspect, Instruction& place) {
  builder.SetInsertPoint(&place);
  constexpr std::uint64_t mask = (1U << sampleShift) - 1;
  builder.SetInsertPoint(
      onlyIf(builder.CreateICmpEQ(builder.CreateAnd(suspect.iteration, mask), builder.getInt64(mask)), place));
}

Value* repeatsState(IRBuilder<>& builder, const Suspect& suspect) {
  // Samples 0, 1, 2, 4, 8... are kept, and the others compared with the last of those.
  Value* sample = builder.CreateLShr(suspect.iteration, sampleShift);
  Value* keeps = builder.CreateIsNull(builder.CreateAnd(sample, builder.CreateSub(sample, builder.getInt64(1))));
  Value* repeats = builder.CreateIsNotNull(sample);
  for (PHINode* phi : suspect.state) {
    Value* bits =
        builder.CreateFreeze(builder.CreateBitCast(phi, builder.getIntNTy(phi->getType()->getScalarSizeInBits())));
    AllocaInst* variable = createVariable(builder, bits->getType());
    IRBuilder<>(variable->getNextNode()).CreateStore(Constant::getNullValue(bits->getType()), variable);
    Value* kept = builder.CreateLoad(bits->getType(), variable);
    repeats = builder.CreateAnd(repeats, builder.CreateICmpEQ(bits, kept));
    builder.CreateStore(builder.CreateSelect(keeps, bits, kept), variable);
  }
  return repeats;
}

void watch(Kernel& kernel, Clock& clock, const Suspect& suspect) {
  const unsigned site = kernel.addSite({}, *suspect.exit);
  IRBuilder<> builder(suspect.exit);
  const auto endIf = [&](Value* isStuck) {
    buildIf(builder, isStuck);
    endLaunch(builder, site, clock.stamp(builder));
  };
  if (suspect.probes.empty()) {
    enterSample(builder, suspect, *suspect.iteration->getParent()->getFirstInsertionPt());
    endIf(repeatsState(builder, suspect));
  }
  for (Instruction* probe : suspect.probes) {
    enterSample(builder, suspect, *probe);
    Value* isLong = builder.CreateICmpUGT(suspect.iteration, builder.getInt64(leastRunawayIterations));
    endIf(builder.CreateAnd(isLong, builder.CreateNot(splitGuard(probe->getOperand(0)).allowed)));
  }
}

} // namespace

void watchEndlessLoops(Kernel& kernel, Clock& clock) {
  const DominatorTree dominators(*kernel.function);
  const LoopInfo loops(dominators);
  std::vector<Suspect> suspects;
  for (const Loop* loop : loops.getLoopsInPreorder())
    if (auto suspect = examine(kernel, *loop, dominators))
      suspects.push_back(std::move(*suspect));
  for (const Suspect& suspect : suspects)
    watch(kernel, clock, suspect);
}

} // namespace clarify::compiler

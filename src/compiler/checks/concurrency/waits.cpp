#include "compiler/checks/concurrency/waits.hpp"

#include "compiler/analysis/loop_slices.hpp"
#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/checks/concurrency/frame.hpp"
#include "compiler/checks/concurrency/shared_accesses.hpp"
#include "compiler/checks/concurrency/value_hash.hpp"
#include "compiler/primitives.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

/// One repeat is proof for a work-item on its own. This many let the other lanes of a sub-group take their turns.
constexpr unsigned mostRepeats = 1 << 14;

bool isUsers(const Instruction& instruction) {
  return !instruction.hasMetadata(LLVMContext::MD_nosanitize) &&
         !instruction.hasMetadata(LLVMContext::MD_invariant_load);
}

/// Null unless the instruction reads memory for its result, or writes it.
Value* addressRead(Instruction& instruction) {
  if (auto* transfer = dyn_cast<MemTransferInst>(&instruction))
    return transfer->getRawSource();
  const Access access = accessOf(instruction);
  return access && !instruction.use_empty() && isUsers(instruction) ? access.pointer->get() : nullptr;
}
Value* addressWritten(Instruction& instruction) {
  if (auto* copy = dyn_cast<MemIntrinsic>(&instruction))
    return copy->getRawDest();
  const Access access = accessOf(instruction);
  return access && changesMemory(instruction) && isUsers(instruction) ? access.pointer->get() : nullptr;
}

/// A loop that may never end, and all in it that bears on whether it does.
struct Suspect {
  const Loop* loop;
  Instruction* wait; ///< What it polls, if anything.
  LoopSlice state;
};

class WaitInstrumenter {
public:
  WaitInstrumenter(Kernel& kernel, Clock& clock)
      : kernel_(kernel), clock_(clock), loops_(DominatorTree(*kernel.function)) {}

  void run() {
    std::vector<Suspect> suspects;
    for (const Loop* loop : loops_.getLoopsInPreorder())
      if (auto suspect = examine(*loop))
        suspects.push_back(std::move(*suspect));

    SmallVector<Instruction*> pureWaits;
    for (const Suspect& suspect : suspects) {
      kernel_.code.concurrency.waits |= suspect.wait != nullptr;
      if (suspect.wait && onlyWaits(suspect))
        pureWaits.push_back(suspect.wait);
    }
    watchContention(pureWaits);
    SmallVector<std::pair<CallInst*, Value*>> alarms;
    for (const Suspect& suspect : suspects)
      alarms.push_back(countRepeats(suspect));
    // Last, since splitting blocks spoils the loops.
    for (const auto [call, isStuck] : alarms) {
      IRBuilder<> builder(call);
      buildIf(builder, isStuck);
      call->moveBefore(builder.GetInsertPoint());
    }
  }

private:
  bool mayOverlap(Value* a, Value* b) {
    const auto isKnown = [](Value* root) {
      return isa<Argument, GlobalVariable, AllocaInst>(root) || primitiveOf(root) != Primitive::None;
    };
    const SmallVector<Value*> firsts(origins_.roots(a));
    for (Value* second : origins_.roots(b))
      for (Value* first : firsts)
        if (!isKnown(first) || !isKnown(second) || poolOf(kernel_, first) == poolOf(kernel_, second))
          return true;
    return false;
  }

  bool feeds(Instruction& write, const LoopSlice& slice) {
    Value* written = addressWritten(write);
    return written && any_of(slice, [&](Instruction* step) {
             Value* read = addressRead(*step);
             return read && mayOverlap(read, written);
           });
  }

  LoopSlice stateOf(const Loop& loop) {
    SmallVector<Value*> causes;
    for (BasicBlock* block : loop.blocks())
      causes.push_back(block->getTerminator());
    for (;;) {
      LoopSlice state = sliceOf(loop, causes);
      const std::size_t known = causes.size();
      for (BasicBlock* block : loop.blocks())
        for (Instruction& instruction : *block)
          if (!state.contains(&instruction) && feeds(instruction, state))
            causes.push_back(&instruction);
      if (causes.size() == known)
        return state;
    }
  }

  static bool isCarried(const Loop& loop, const Instruction* step) {
    return isa<PHINode>(step) && step->getParent() == loop.getHeader() && !cast<PHINode>(step)->hasConstantValue();
  }

  /// No work-item carries anything from one iteration to the next, in a variable or in memory.
  bool isStateless(const Loop& loop, const LoopSlice& state) {
    return none_of(state, [&](Instruction* step) {
      if (!addressWritten(*step))
        return isCarried(loop, step);
      const LoopSlice sources = sliceOf(loop, step);
      return !isa<StoreInst>(step) || any_of(state, [&](Instruction* write) { return feeds(*write, sources); });
    });
  }

  std::optional<Suspect> examine(const Loop& loop) {
    Instruction* wait = findWait(loop);
    if (!wait && any_of(exitSliceOf(loop), [&](Instruction* step) { return isCarried(loop, step); }))
      return std::nullopt;
    LoopSlice state = stateOf(loop);
    // Where work-items take turns inside the loop, one's state says nothing of the others' progress.
    const bool cooperates = any_of(loop.blocks(), [](BasicBlock* block) {
      return any_of(*block, [](Instruction& step) {
        return isa<CallInst>(step) && cast<CallInst>(step).isConvergent() && primitiveOf(&step) != Primitive::None;
      });
    });
    if (any_of(state, IsaPred<MemTransferInst>) || ((!wait || cooperates) && !isStateless(loop, state)))
      return std::nullopt;
    for (Instruction* step : state)
      if (Value* read = addressRead(*step); read && !any_of(origins_.roots(read), IsaPred<AllocaInst>) &&
                                            (!wait || (!wait->isAtomic() && step->isAtomic())))
        wait = step;
    return Suspect{&loop, wait, std::move(state)};
  }

  /// It takes a lock, or does nothing but look. Otherwise it may be a worker that checks a flag between jobs.
  static bool onlyWaits(const Suspect& suspect) {
    if (suspect.wait != findWait(*suspect.loop))
      return false;
    return addressWritten(*suspect.wait) ||
           none_of(suspect.loop->blocks(), [](BasicBlock* block) { return any_of(*block, addressWritten); });
  }

  void watchContention(ArrayRef<Instruction*> waits) {
    const SmallVector<Access> accesses = waits.empty() ? SmallVector<Access>() : findAccesses(*kernel_.function);
    // Whoever holds a lock, or an earlier ticket, is running.
    const bool takesTurns = any_of(accesses, [](const Access& access) {
      return addressRead(*access.instruction) && addressWritten(*access.instruction);
    });
    for (const Access& access : accesses) {
      Instruction& instruction = *access.instruction;
      IRBuilder<> builder(&instruction);
      Value* address = splitGuard(*access.pointer).address;
      if (is_contained(waits, &instruction))
        callRuntime(builder, offsetof(ConcurrencyFrame, wait),
                    {builder.getInt32(kernel_.addSite({.writes = changesMemory(instruction)}, instruction)), address,
                     clock_.stamp(builder), builder.getInt1(!takesTurns)});
      if (addressWritten(instruction) && (instruction.isAtomic() || instruction.isVolatile()) &&
          any_of(waits, [&](Instruction* wait) { return mayOverlap(*accessOf(*wait).pointer, address); }))
        callRuntime(builder, offsetof(ConcurrencyFrame, signal), {address, clock_.stamp(builder)});
    }
  }

  /// Gives the call that ends the launch, and the condition that it has yet to be put under.
  std::pair<CallInst*, Value*> countRepeats(const Suspect& suspect) {
    BasicBlock* header = suspect.loop->getHeader();
    IRBuilder<> builder(header, header->begin());
    Type* type = builder.getInt32Ty();
    AllocaInst* seen = createVariable(builder, type);
    IRBuilder<>(seen->getNextNode()).CreateStore(builder.getInt32(0), seen);
    PHINode* lastHash = builder.CreatePHI(type, 2);
    PHINode* lastRepeats = builder.CreatePHI(type, 2);

    builder.SetInsertPoint(header->getFirstInsertionPt());
    Value* hash = builder.CreateLoad(type, seen);
    builder.CreateStore(builder.getInt32(0), seen);
    for (Instruction* step : suspect.state) {
      if (isCarried(*suspect.loop, step)) {
        hash = mixIntoHash(builder, hash, step);
      } else if (addressRead(*step)) {
        IRBuilder<> after(step->getNextNode());
        after.CreateStore(mixIntoHash(after, after.CreateLoad(type, seen), step), seen);
      }
    }
    Value* repeats = builder.CreateSelect(builder.CreateICmpEQ(hash, lastHash),
                                          builder.CreateAdd(lastRepeats, builder.getInt32(1)), builder.getInt32(0));
    for (BasicBlock* from : predecessors(header)) {
      lastHash->addIncoming(suspect.loop->contains(from) ? hash : builder.getInt32(0), from);
      lastRepeats->addIncoming(suspect.loop->contains(from) ? repeats : builder.getInt32(0), from);
    }

    Value* isStuck = builder.CreateICmpUGT(repeats, builder.getInt32(mostRepeats));
    const Site site{.accessBytes = suspect.wait ? accessOf(*suspect.wait).sizeBytes() : 0};
    const unsigned index = kernel_.addSite(site, suspect.wait ? *suspect.wait : *header->getTerminator());
    return {endLaunch(builder, index, clock_.stamp(builder)), isStuck};
  }

  Kernel& kernel_;
  Clock& clock_;
  LoopInfo loops_;
  PointerOrigins origins_;
};

} // namespace

void watchWaits(Kernel& kernel, Clock& clock) { WaitInstrumenter(kernel, clock).run(); }

} // namespace clarify::compiler

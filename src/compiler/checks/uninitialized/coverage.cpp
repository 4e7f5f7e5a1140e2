#include "compiler/checks/uninitialized/coverage.hpp"

#include "compiler/primitives.hpp"
#include "support/volume.hpp"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr unsigned mostInstructionsInAnAddress = 64;
/// For one object. A few milliseconds.
constexpr int mostEvaluations = 100'000;

bool isArithmetic(const Value* value) {
  return isa<BinaryOperator, CastInst, ICmpInst, SelectInst, MinMaxIntrinsic>(value);
}

/// Runs the loops around one store, for one work-item or for any.
class StoreRun {
public:
  StoreRun(const std::optional<Size3>& item, int& budget) : item_(item), budget_(budget) {}

  /// Calls `visit` in each iteration of the nest, which is listed innermost first. False if a count is not known.
  bool iterate(ArrayRef<const Loop*> nest, function_ref<bool()> visit) {
    if (nest.empty())
      return visit();
    const Loop& loop = *nest.back();
    auto* branch = cast<BranchInst>(loop.getHeader()->getTerminator());
    for (BasicBlock* from = loop.getLoopPredecessor();; from = loop.getLoopLatch()) {
      SmallVector<std::pair<PHINode*, Constant*>> next;
      for (PHINode& phi : loop.getHeader()->phis())
        next.emplace_back(&phi, evaluate(phi.getIncomingValueForBlock(from)));
      for (const auto& [phi, value] : next)
        counters_[phi] = value;
      const ConstantInt* condition = evaluate(branch->getCondition());
      if (!condition || !loop.contains(branch->getSuccessor(condition->isZero())))
        return condition != nullptr;
      if (!iterate(nest.drop_back(), visit))
        return false;
    }
  }

  ConstantInt* evaluate(Value* value, unsigned depth = 0) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction || isa<PHINode>(value))
      return dyn_cast_or_null<ConstantInt>(instruction ? counters_.lookup(value) : value);
    if (primitiveOf(value) == Primitive::Item)
      return item_ ? ConstantInt::get(cast<IntegerType>(value->getType()),
                                      (*item_)[constantOperand(*cast<CallInst>(value), 0)])
                   : nullptr;
    if (!isArithmetic(value) || !value->getType()->isIntegerTy() || --budget_ < 0 ||
        depth == mostInstructionsInAnAddress)
      return nullptr;
    SmallVector<Constant*, 3> operands;
    for (Value* operand : instruction->operands())
      if (!operands.emplace_back(isa<Function>(operand) ? cast<Constant>(operand) : evaluate(operand, depth + 1)))
        return nullptr;
    return dyn_cast_or_null<ConstantInt>(ConstantFoldInstOperands(instruction, operands, instruction->getDataLayout()));
  }

private:
  std::optional<Size3> item_;
  int& budget_;
  SmallDenseMap<Value*, Constant*> counters_;
};

} // namespace

struct Coverage::Candidate {
  Value* offset;
  std::uint64_t sizeBytes;
  SmallVector<const Loop*, 2> nest; ///< The loops that it takes to cover anything, innermost first.
  Instruction* done;

  /// Sets the bytes that the work-item stores to. False if they are not all known.
  bool cover(const std::optional<Size3>& item, BitVector& bytes, int& budget) const {
    StoreRun run(item, budget);
    return run.iterate(nest, [&] {
      const ConstantInt* first = run.evaluate(offset);
      if (first && first->getZExtValue() < bytes.size())
        bytes.set(first->getZExtValue(), std::min<std::uint64_t>(first->getZExtValue() + sizeBytes, bytes.size()));
      return first && --budget > 0;
    });
  }
};

Coverage::Coverage(Kernel& kernel)
    : kernel_(kernel), dominators_(*kernel.function), loops_(dominators_),
      offsets_(PointerCompanion::offsets(*kernel.function)),
      barriers_(findCalls(*kernel.function, Primitive::Barrier)) {
  dominators_.updateDFSNumbers();
}

std::optional<Coverage::Candidate> Coverage::describe(const MemoryUse& store) {
  Candidate candidate{offsets_.of(store.address), store.sizeBytes, {}, store.instruction};
  SmallSetVector<Value*, 16> terms;
  SmallPtrSet<const BasicBlock*, 4> headers;
  terms.insert(candidate.offset);
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (i == mostInstructionsInAnAddress)
      return std::nullopt;
    if (auto* phi = dyn_cast<PHINode>(terms[i]))
      headers.insert(phi->getParent());
    else if (isArithmetic(terms[i]))
      terms.insert_range(cast<User>(terms[i])->operand_values());
    else if (!isa<Constant>(terms[i]) && primitiveOf(terms[i]) != Primitive::Item)
      return std::nullopt;
  }

  const BasicBlock* inner = store.instruction->getParent();
  for (const Loop* loop = loops_.getLoopFor(inner); !headers.empty(); loop = loop->getParentLoop()) {
    BasicBlock* exit = loop ? loop->getExitBlock() : nullptr;
    if (!exit || exit->getSinglePredecessor() != loop->getHeader() || !loop->getLoopPredecessor() ||
        !loop->getLoopLatch() || !isa<BranchInst>(loop->getHeader()->getTerminator()) ||
        !dominators_.dominates(inner, loop->getLoopLatch()))
      return std::nullopt;
    inner = loop->getHeader();
    headers.erase(inner);
    candidate.nest.push_back(loop);
    candidate.done = &*exit->getFirstNonPHIIt();
  }
  return dominators_.isReachableFromEntry(inner) ? std::optional(candidate) : std::nullopt;
}

bool Coverage::follows(const Instruction& instruction, ArrayRef<Instruction*> completions) const {
  return any_of(completions,
                [&](Instruction* done) { return done == &instruction || dominators_.dominates(done, &instruction); });
}

SmallVector<Instruction*> Coverage::findCompletions(ArrayRef<const MemoryUse*> stores, std::uint64_t sizeBytes,
                                                    bool isShared) {
  std::vector<Candidate> candidates;
  for (const MemoryUse* store : stores) {
    // What leads to a barrier is done by the whole group.
    std::optional<Candidate> candidate = describe(*store);
    if (candidate &&
        (!isShared || any_of(barriers_, [&](CallInst* barrier) { return follows(*barrier, candidate->done); })))
      candidates.push_back(std::move(*candidate));
  }
  sort(candidates, [&](const Candidate& a, const Candidate& b) {
    return a.done->getParent() == b.done->getParent()
               ? a.done->comesBefore(b.done)
               : dominators_[a.done->getParent()]->getDFSNumIn() < dominators_[b.done->getParent()]->getDFSNumIn();
  });

  const Size3& items = kernel_.code.tiling.items;
  int budget = mostEvaluations;
  SmallVector<Instruction*> completions;
  std::vector<std::pair<Instruction*, BitVector>> chain; // Each dominates the next.
  for (const Candidate& candidate : candidates) {
    if (budget <= 0 || follows(*candidate.done, completions))
      continue;
    while (!chain.empty() && !follows(*candidate.done, chain.back().first))
      chain.pop_back();
    BitVector bytes = chain.empty() ? BitVector(sizeBytes) : chain.back().second;
    bool known = isShared || candidate.cover(std::nullopt, bytes, budget);
    for (std::uint64_t item = 0; isShared && known && item < volume(items); ++item)
      known = candidate.cover(Size3{item % items[0], item / items[0] % items[1], item / items[0] / items[1]}, bytes,
                              budget);
    if (bytes.all())
      completions.push_back(candidate.done);
    else
      chain.emplace_back(candidate.done, std::move(bytes));
  }
  return completions;
}

} // namespace clarify::compiler

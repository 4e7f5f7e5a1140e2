#include "compiler/vectorize/row_walks.hpp"

#include "compiler/vectorize/access_groups.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace clarify::compiler {
namespace {

constexpr unsigned mostLoopInstructions = 100;
constexpr unsigned deepestAddress = 10;
constexpr unsigned unrollCount = 8;

/// What each iteration adds to a value, if nothing wraps around. Scalar evolution would want that proved.
class StepFinder {
public:
  explicit StepFinder(const Loop& loop) : loop_(loop) {}

  std::optional<std::int64_t> stepOf(Value* value, unsigned depth = 0) {
    const APInt* number = nullptr;
    Value* a = nullptr;
    Value* b = nullptr;
    if (loop_.isLoopInvariant(value))
      return 0;
    if (depth == deepestAddress)
      return std::nullopt;
    if (auto* phi = dyn_cast<PHINode>(value))
      return phi->getParent() == loop_.getHeader() ? incrementOf(*phi) : std::nullopt;
    if (isa<CastInst, FreezeInst>(value))
      return stepOf(cast<User>(value)->getOperand(0), depth + 1);
    if (match(value, m_AddLike(m_Value(a), m_Value(b))))
      return sum(stepOf(a, depth + 1), stepOf(b, depth + 1), 1);
    if (match(value, m_Shl(m_Value(a), m_APInt(number))) && number->ult(8))
      return sum(0, stepOf(a, depth + 1), 1 << number->getZExtValue());

    auto* address = dyn_cast<GetElementPtrInst>(value);
    SmallMapVector<Value*, APInt, 4> indices;
    if (APInt constant(64, 0); !address || !address->collectOffset(address->getDataLayout(), 64, indices, constant))
      return std::nullopt;
    std::optional<std::int64_t> step = stepOf(address->getPointerOperand(), depth + 1);
    for (const auto& [index, scale] : indices)
      step = sum(step, stepOf(index, depth + 1), scale.getSExtValue());
    return step;
  }

private:
  static std::optional<std::int64_t> sum(std::optional<std::int64_t> a, std::optional<std::int64_t> b,
                                         std::int64_t factor) {
    return a && b && isInt<16>(*b) && isInt<32>(factor) ? std::optional(*a + *b * factor) : std::nullopt;
  }

  std::optional<std::int64_t> incrementOf(PHINode& phi) const {
    const APInt* number = nullptr;
    const bool counts =
        match(phi.getIncomingValueForBlock(loop_.getLoopLatch()),
              m_CombineOr(m_AddLike(m_Specific(&phi), m_APInt(number)), m_PtrAdd(m_Specific(&phi), m_APInt(number))));
    return counts ? number->trySExtValue() : std::nullopt;
  }

  const Loop& loop_;
};

/// One branch that goes the same way in each iteration is allowed, since the loop can be built for both ways.
bool isShortAndStraight(const Loop& loop) {
  std::size_t size = 0;
  for (const BasicBlock* block : loop.blocks()) {
    const Instruction* end = block->getTerminator();
    if (block != loop.getLoopLatch() && end->getNumSuccessors() > 1 && !loop.isLoopInvariant(end->getOperand(0)))
      return false;
    size += block->size();
  }
  return loop.isInnermost() && loop.getNumBlocks() <= 3 && size <= mostLoopInstructions;
}

} // namespace

bool walksAlongRow(const Access& access, const Loop* loop) {
  return loop && isShortAndStraight(*loop) && !findOptionMDForLoop(loop, "llvm.loop.unroll.disable") &&
         isOrdinary(access) && !access.type->isVectorTy() &&
         StepFinder(*loop).stepOf(splitGuard(*access.pointer).address) == access.sizeBytes();
}

void unrollRowWalks(ArrayRef<Access> walks, PassRunner& passes) {
  Function& function = *walks.front().instruction->getFunction();
  const LoopInfo& loops = passes.analyze(function).loops;
  for (Loop* loop : loops.getLoopsInPreorder()) {
    if (any_of(walks, [&](const Access& walk) { return loops.getLoopFor(walk.instruction->getParent()) == loop; })) {
      loop->setLoopID(nullptr);
      addStringMetadataToLoop(loop, "llvm.loop.unroll.count", unrollCount);
    } else {
      loop->setLoopAlreadyUnrolled();
    }
  }
  passes.run(function, "loop-mssa(simple-loop-unswitch<nontrivial>),simplifycfg,loop-unroll<runtime>,"
                       "instcombine<no-verify-fixpoint>,simplifycfg");
}

} // namespace clarify::compiler

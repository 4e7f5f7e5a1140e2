#include "compiler/checks/concurrency/witnesses.hpp"

#include "compiler/checks/concurrency/affine_access.hpp"
#include "compiler/checks/concurrency/sources.hpp"
#include "compiler/primitives.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr unsigned witnessCount = 2;
constexpr unsigned mostBlocks = 256;

bool isId(const Value* value, unsigned dimension) {
  return primitiveOf(value) == Primitive::Item && constantOperand(*cast<CallInst>(value), 0) == dimension;
}

bool allSources(Value* value, function_ref<bool(Instruction&)> holds) {
  const auto sources = sourcesOf(value, holds);
  return sources.size() <= mostSourceSteps && all_of(sources, [&](Instruction* source) { return holds(*source); });
}

/// Whether `value` is the same for all work-items along the dimension.
bool ignores(Value* value, unsigned dimension) {
  return allSources(value, [&](Instruction& source) {
    if (isa<LoadInst>(source))
      return source.hasMetadata(LLVMContext::MD_invariant_load);
    if (const Primitive primitive = primitiveOf(&source); primitive == Primitive::Item)
      return !isId(&source, dimension);
    else if (primitive == Primitive::Test || primitive == Primitive::Guard)
      return true;
    return isa<BinaryOperator, CastInst, CmpInst, SelectInst, GetElementPtrInst, MinMaxIntrinsic, SaturatingInst>(
        source);
  });
}

/// Whether `value` is the id, plus perhaps where its group or the range starts, to which it adds without wrapping.
bool risesWith(const Kernel& kernel, Value* value, unsigned dimension) {
  const auto isStart = [&](Instruction& source) {
    if (auto* load = dyn_cast<LoadInst>(&source))
      return !parameterReadBy(kernel, *load) && source.getType()->isIntegerTy(64);
    const auto isLarge = [](Value* operand) {
      return isa<ConstantInt>(operand) && cast<ConstantInt>(operand)->getValue().ugt(limits::maxWorkGroupSize);
    };
    return isa<GetElementPtrInst, ZExtInst, TruncInst>(source) ||
           (is_contained({Instruction::Add, Instruction::Mul}, source.getOpcode()) &&
            none_of(source.operands(), isLarge));
  };
  auto* step = dyn_cast<Instruction>(value);
  if (!step || !step->getType()->isIntegerTy() || step->getType()->getIntegerBitWidth() < 32)
    return false;
  if (isa<ZExtInst, SExtInst, TruncInst>(step))
    return risesWith(kernel, step->getOperand(0), dimension);
  if (step->getOpcode() != Instruction::Add)
    return isId(step, dimension);
  return any_of(seq(2), [&](int side) {
    Value* start = step->getOperand(1 - side);
    return isa<Instruction>(start) && ignores(start, dimension) && allSources(start, isStart) &&
           risesWith(kernel, step->getOperand(side), dimension);
  });
}

/// Whether `condition` is `outcome` for all lower ids, wherever it is for one.
bool isUpperBound(const Kernel& kernel, Value* condition, bool outcome, unsigned dimension) {
  auto* comparison = dyn_cast<ICmpInst>(condition);
  if (!comparison || comparison->isEquality() || !kernel.launch.smallIds)
    return false;
  const CmpInst::Predicate holds = outcome ? comparison->getPredicate() : comparison->getInversePredicate();
  const unsigned lesser = ICmpInst::isLT(holds) || ICmpInst::isLE(holds) ? 0 : 1;
  return risesWith(kernel, comparison->getOperand(lesser), dimension) &&
         ignores(comparison->getOperand(1 - lesser), dimension);
}

} // namespace

SmallVector<unsigned, 3> Witnesses::dimensionsOf(const SharedAccess& read) const {
  SmallVector<unsigned, 3> dimensions;
  const ConcurrencyPlan& plan = kernel_.code.concurrency;
  if (read.writes || read.atomic || read.inCopy || read.isLocated() || read.isImage() || plan.countsSubEpochs ||
      plan.synchronizes || kernel_.code.tiling.kind == Tiling::Kind::SubGroups || kernel_.function->size() > mostBlocks)
    return dimensions;
  for (unsigned d = 0; d < kernel_.launch.dimensions; ++d)
    if (ignores(read.address, d) && (!read.allowed || ignores(read.allowed, d)) &&
        isReachedByFirst(read.instruction->getParent(), d))
      dimensions.push_back(d);
  return dimensions;
}

bool Witnesses::isReachedByFirst(BasicBlock* block, unsigned dimension) const {
  df_iterator_default_set<BasicBlock*> earlier;
  for (BasicBlock* start : predecessors(block))
    for ([[maybe_unused]] BasicBlock* each : inverse_depth_first_ext(start, earlier)) {
    }
  return !earlier.contains(block) && all_of(earlier, [&](BasicBlock* fork) {
    if (fork->getSingleSuccessor() || postDominators_.dominates(block, fork))
      return true;
    auto* branch = dyn_cast<BranchInst>(fork->getTerminator());
    if (!branch)
      return false;
    const auto leadsOn = [&](unsigned side) {
      return branch->getSuccessor(side) == block || earlier.contains(branch->getSuccessor(side));
    };
    return ignores(branch->getCondition(), dimension) ||
           (leadsOn(0) != leadsOn(1) && isUpperBound(kernel_, branch->getCondition(), leadsOn(0), dimension));
  });
}

void leaveToWitnesses(const Kernel& kernel, Instruction* instruction, ArrayRef<unsigned> dimensions) {
  for (const unsigned dimension : dimensions) {
    IRBuilder<> builder(instruction);
    Type* type = kernel.idType(builder.getContext());
    Value* id = callPrimitive(builder, Primitive::Item, type, {builder.getInt32(dimension)});
    Value* isWitness = builder.CreateICmpULT(id, ConstantInt::get(type, witnessCount));
    instruction->moveBefore(SplitBlockAndInsertIfThen(isWitness, instruction->getIterator(), false)->getIterator());
  }
}

} // namespace clarify::compiler

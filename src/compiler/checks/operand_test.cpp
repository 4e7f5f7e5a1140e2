#include "compiler/checks/operand_test.hpp"

#include "compiler/primitives.hpp"
#include "compiler/type_parts.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

Value* componentOf(IRBuilderBase& builder, Value* value, unsigned index) {
  return value->getType()->isVectorTy() ? builder.CreateExtractElement(value, index) : value;
}

Value* bitsWhereFirst(IRBuilderBase& builder, Value* conditions, Value* operand) {
  const unsigned count = operand->getType()->isVectorTy() ? widthOf(conditions->getType()) : 1;
  Value* chosen = componentOf(builder, operand, count - 1);
  for (unsigned i = count - 1; i-- > 0;)
    chosen = builder.CreateSelect(componentOf(builder, conditions, i), componentOf(builder, operand, i), chosen);
  return builder.CreateZExt(builder.CreateBitCast(chosen, builder.getIntNTy(chosen->getType()->getScalarSizeInBits())),
                            builder.getInt64Ty());
}

} // namespace

Instruction* onlyIf(Value* condition, Instruction& before) {
  MDNode* seldom = MDBuilder(before.getContext()).createUnlikelyBranchWeights();
  return SplitBlockAndInsertIfThen(condition, before.getIterator(), false, seldom);
}

Value* anyComponent(IRBuilderBase& builder, Value* conditions) {
  Value* any = componentOf(builder, conditions, 0);
  for (unsigned i = 1; i < widthOf(conditions->getType()); ++i)
    any = builder.CreateOr(any, componentOf(builder, conditions, i));
  return any;
}

Value* requireBelow(Kernel& kernel, Site site, const Instruction& place, Instruction& before, Value* value,
                    Value* limit, Value* detail) {
  IRBuilder<> builder(&before);
  const auto wide = [&](Value* operand) { return builder.CreateZExt(operand, builder.getInt64Ty()); };
  return callPrimitive(
      builder, Primitive::Test, builder.getInt1Ty(),
      {builder.getInt32(kernel.addSite(std::move(site), place)), wide(value), wide(limit), wide(detail)});
}

void failWhere(Kernel& kernel, Site site, Instruction& at, Value* fails, ArrayRef<Value*> operands) {
  IRBuilder<> builder(&at);
  Value* any = anyComponent(builder, fails);
  if (any == builder.getFalse())
    return;
  any = builder.CreateFreeze(any);
  site.length = operands.size();
  do {
    Value* detail = operands.empty() ? builder.getInt64(0) : bitsWhereFirst(builder, fails, operands.front());
    const bool takesTwo = operands.size() > 1 && operands.front()->getType()->getScalarSizeInBits() <= 32;
    if (takesTwo)
      detail = builder.CreateOr(detail, builder.CreateShl(bitsWhereFirst(builder, fails, operands[1]), 32));
    requireBelow(kernel, std::exchange(site, {.kind = Site::Kind::MoreOperands}), at, at, any, builder.getTrue(),
                 detail);
    operands = operands.drop_front(takesTwo ? 2 : !operands.empty());
  } while (!operands.empty());
}

} // namespace clarify::compiler

#include "compiler/checks/sub_group_divergence.hpp"

#include "compiler/checks/operand_test.hpp"
#include "compiler/primitives.hpp"

using namespace llvm;

namespace clarify::compiler {

void requireWholeSubGroup(Kernel& kernel, CallInst& barrier) {
  IRBuilder<> builder(&barrier);
  Type* word = builder.getInt32Ty();
  const auto ballot = [&](Value* predicate) {
    return callPrimitive(builder, Primitive::Ballot, builder.getInt64Ty(), {predicate});
  };

  Value* agreeing = ballot(builder.getTrue());
  for (Value* argument : barrier.args()) {
    if (isa<Constant>(argument))
      continue;
    Value* lane =
        builder.CreateTrunc(builder.CreateBinaryIntrinsic(Intrinsic::cttz, agreeing, builder.getFalse()), word);
    agreeing = builder.CreateAnd(
        agreeing,
        ballot(builder.CreateICmpEQ(argument, callPrimitive(builder, Primitive::Shuffle, word, {argument, lane}))));
  }

  // Only the group's last sub-group can be short.
  const std::uint64_t groupItems = kernel.code.tiling.items[0];
  Value* size = builder.getInt32(kernel.launch.subGroupSize);
  if (const std::uint64_t rest = groupItems % kernel.launch.subGroupSize) {
    Value* item = callPrimitive(builder, Primitive::Item, kernel.idType(builder.getContext()), {builder.getInt32(0)});
    size = builder.CreateSelect(builder.CreateICmpULT(item, ConstantInt::get(item->getType(), groupItems - rest)), size,
                                builder.getInt32(rest));
  }
  Value* arrived = builder.CreateTrunc(builder.CreateUnaryIntrinsic(Intrinsic::ctpop, agreeing), word);
  requireBelow(kernel, {.kind = Site::Kind::SubGroup}, barrier, barrier, builder.CreateSub(size, arrived),
               builder.getTrue(), size);
}

} // namespace clarify::compiler

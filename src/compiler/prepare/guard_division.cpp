#include "compiler/prepare/guard_division.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace clarify::compiler {

void guardDivision(Function& function) {
  for (Instruction& division : instructions(function)) {
    if (!division.isIntDivRem())
      continue;
    const auto* known = dyn_cast<ConstantInt>(division.getOperand(1));
    if (known && !known->isZero() && !known->isMinusOne())
      continue;

    IRBuilder<> builder(&division);
    Type* type = division.getType();
    Value* divisor = builder.CreateFreeze(division.getOperand(1));
    Value* traps = builder.CreateIsNull(divisor);
    if (division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem) {
      Value* dividend = builder.CreateFreeze(division.getOperand(0));
      Value* lowest = ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
      traps = builder.CreateOr(traps, builder.CreateAnd(builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type)),
                                                        builder.CreateICmpEQ(dividend, lowest)));
      division.setOperand(0, dividend);
    }
    division.setOperand(1, builder.CreateSelect(traps, ConstantInt::get(type, 1), divisor));
  }
}

} // namespace clarify::compiler

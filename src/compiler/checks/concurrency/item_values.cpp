#include "compiler/checks/concurrency/item_values.hpp"

#include "compiler/primitives.hpp"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

bool isSmallInteger(const Value* value) {
  return value->getType()->isIntegerTy() && value->getType()->getIntegerBitWidth() <= 64;
}

/// Nothing where LLVM defines no result. Bits above the result's width do not matter.
std::optional<std::uint64_t> apply(const Instruction& instruction, unsigned bits, std::uint64_t a, std::uint64_t b,
                                   std::uint64_t c) {
  const std::int64_t signedA = SignExtend64(a, bits);
  const std::int64_t signedB = SignExtend64(b, bits);
  if ((instruction.isShift() && b >= bits) || (instruction.isIntDivRem() && (b == 0 || signedB == -1)))
    return std::nullopt;
  const auto holds = [&](CmpInst::Predicate predicate) {
    return ICmpInst::compare(APInt(bits, a), APInt(bits, b), predicate);
  };
  switch (instruction.getOpcode()) {
  case Instruction::Add: return a + b;
  case Instruction::Sub: return a - b;
  case Instruction::Mul: return a * b;
  case Instruction::UDiv: return a / b;
  case Instruction::URem: return a % b;
  case Instruction::SDiv: return signedA / signedB;
  case Instruction::SRem: return signedA % signedB;
  case Instruction::Shl: return a << b;
  case Instruction::LShr: return a >> b;
  case Instruction::AShr: return signedA >> b;
  case Instruction::And: return a & b;
  case Instruction::Or: return a | b;
  case Instruction::Xor: return a ^ b;
  case Instruction::SExt: return signedA;
  case Instruction::Select: return a ? b : c;
  case Instruction::ICmp: return holds(cast<ICmpInst>(instruction).getPredicate());
  case Instruction::Call: return holds(cast<MinMaxIntrinsic>(instruction).getPredicate()) ? a : b;
  default: return a;
  }
}

} // namespace

bool isIntegerArithmetic(const Value* value) {
  return isa<BinaryOperator, ZExtInst, SExtInst, TruncInst, FreezeInst, ICmpInst, SelectInst, MinMaxIntrinsic>(value) &&
         isSmallInteger(value) && isSmallInteger(cast<User>(value)->getOperand(0));
}

const Numbers* ItemValues::of(const Value* value, const Items& items) {
  Entry& entry = values_[value];
  if (const auto* constant = dyn_cast<ConstantInt>(value); constant && isSmallInteger(value) && entry.known.empty())
    entry = {Numbers(itemCount(), constant->getZExtValue()), Items(itemCount(), true)};
  return items.test(entry.known) ? nullptr : &entry.numbers;
}

void ItemValues::assign(const Value* value, const Numbers* numbers, const Items& active) {
  Entry& entry = values_[value];
  if (!numbers) {
    entry.known.reset(active);
    return;
  }
  entry.known |= active;
  entry.numbers.resize(itemCount());
  for (const unsigned item : active.set_bits())
    entry.numbers[item] = (*numbers)[item];
}

void ItemValues::evaluate(const Instruction& instruction, const Items& active) {
  assign(&instruction, compute(instruction, active) ? &result_ : nullptr, active);
}

bool ItemValues::compute(const Instruction& instruction, const Items& active) {
  result_.resize(itemCount());
  if (primitiveOf(&instruction) == Primitive::Item) {
    const unsigned dimension = constantOperand(cast<CallInst>(instruction), 0);
    const std::uint64_t below = (dimension > 0 ? groupSize_[0] : 1) * (dimension > 1 ? groupSize_[1] : 1);
    for (std::size_t item = 0; item < result_.size(); ++item)
      result_[item] = item / below % groupSize_[dimension];
    return true;
  }
  if (!isIntegerArithmetic(&instruction))
    return false;

  std::array<const Numbers*, 3> operands{};
  const unsigned count = instruction.getNumOperands() - isa<CallInst>(instruction);
  for (unsigned i = 0; i < operands.size(); ++i)
    if (operands[i] = of(instruction.getOperand(i < count ? i : 0), active); !operands[i])
      return false;
  const unsigned bits = instruction.getOperand(0)->getType()->getIntegerBitWidth();
  const auto kept = maskTrailingOnes<std::uint64_t>(instruction.getType()->getIntegerBitWidth());
  return all_of(active.set_bits(), [&](unsigned item) {
    const auto number = apply(instruction, bits, (*operands[0])[item], (*operands[1])[item], (*operands[2])[item]);
    result_[item] = number.value_or(0) & kept;
    return number.has_value();
  });
}

} // namespace clarify::compiler

#include "compiler/vectorize/shape.hpp"

#include "compiler/primitives.hpp"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

using Kind = Shape::Kind;

Shape sum(const Shape& a, const Shape& b) {
  return {std::max(a.kind, b.kind), false, std::min(a.alignment, b.alignment),
          static_cast<std::int64_t>(static_cast<std::uint64_t>(a.stride) + b.stride)};
}

Shape scaled(Shape a, std::int64_t factor) {
  a.stride = static_cast<std::int64_t>(static_cast<std::uint64_t>(a.stride) * factor);
  a.alignment = std::min(64, a.alignment + llvm::countr_zero(static_cast<std::uint64_t>(factor)));
  return a;
}

Shape likely(const Shape& a) { return a.kind == Kind::Varying ? a : Shape::likely(a.stride); }

/// The rules for integers and pointers that are not the same in all lanes.
class Rules {
public:
  Rules(const Instruction& instruction, unsigned lanes, function_ref<Shape(const Value*)> shapeOf)
      : instruction_(instruction), lanes_(lanes), shapeOf_(shapeOf) {}

  Shape infer() const {
    switch (instruction_.getOpcode()) {
    case Instruction::Add: return sum(operand(0), operand(1));
    case Instruction::Sub: return sum(operand(0), scaled(operand(1), -1));
    case Instruction::Mul: return product();
    case Instruction::Shl:
      if (const auto count = constant(); count && static_cast<std::uint64_t>(*count) < 64)
        return scaled(operand(0), static_cast<std::int64_t>(std::uint64_t{1} << *count));
      return Shape::varying();
    case Instruction::LShr:
    case Instruction::AShr: return shiftedRight();
    case Instruction::And: return masked();
    case Instruction::Or:
    case Instruction::Xor: return withBitsChanged();
    case Instruction::UDiv:
    case Instruction::SDiv:
    case Instruction::URem:
    case Instruction::SRem: return divided();
    case Instruction::SExt:
    case Instruction::ZExt: return widened(operand(0), bitsOf(instruction_.getOperand(0)));
    case Instruction::Trunc: return truncated();
    case Instruction::AddrSpaceCast: return operand(0);
    case Instruction::Freeze: return frozen();
    case Instruction::PtrToInt:
    case Instruction::IntToPtr:
      return bitsOf(&instruction_) == bitsOf(instruction_.getOperand(0)) ? operand(0) : Shape::varying();
    case Instruction::GetElementPtr: return address();
    case Instruction::ICmp: return compared();
    case Instruction::Select:
      return operand(0).isRowUniform() ? meet(operand(1), operand(2)) : blend(operand(1), operand(2));
    case Instruction::Call: return called();
    default: return Shape::varying();
    }
  }

private:
  Shape operand(unsigned index) const { return shapeOf_(instruction_.getOperand(index)); }
  unsigned bitsOf(const Value* value) const { return instruction_.getDataLayout().getTypeSizeInBits(value->getType()); }

  std::optional<std::int64_t> constant() const {
    const auto* value = dyn_cast<ConstantInt>(instruction_.getOperand(1));
    return value ? std::optional(value->getSExtValue()) : std::nullopt;
  }

  /// The bits in which the lanes differ, if they count through an aligned block and so carry into no others. Else 0.
  std::uint64_t laneBits(const Shape& a) const {
    if (a.kind != Kind::Strided || a.stride <= 0 || a.stride > (1 << 20) || !isPowerOf2_64(a.stride))
      return 0;
    return a.alignment >= Log2_64(a.stride * lanes_) ? a.stride * (lanes_ - 1) : 0;
  }

  Shape product() const {
    if (const auto factor = constant())
      return scaled(operand(0), *factor);
    const auto steady = [](const Shape& a) { return a.kind != Kind::Varying && a.stride == 0; };
    return steady(operand(0)) && steady(operand(1)) ? Shape::likely(0) : Shape::varying();
  }

  Shape shiftedRight() const {
    const Shape a = operand(0);
    const auto count = constant();
    if (a.kind == Kind::Varying || !operand(1).isRowUniform())
      return Shape::varying();
    if (!count || static_cast<std::uint64_t>(*count) >= 64)
      return Shape::likely(0);
    const unsigned alignment = a.alignment > *count ? a.alignment - *count : 0;
    const std::uint64_t bits = laneBits(a);
    if (bits && bits >> *count == 0)
      return Shape::uniform(alignment);
    if (llvm::countr_zero(static_cast<std::uint64_t>(a.stride)) < *count)
      return (std::abs(a.stride) * lanes_) >> *count <= 1 ? Shape::likely(0) : Shape::varying();
    Shape shifted = Shape::strided(a.stride >> *count, alignment);
    if (!bits)
      shifted.kind = a.kind == Kind::Strided && bitsOf(&instruction_) >= 32 + *count ? Kind::Low32 : Kind::Likely;
    return shifted;
  }

  Shape masked() const {
    const Shape a = operand(operand(0).isRowUniform() ? 1 : 0);
    const auto mask = constant();
    if (a.kind == Kind::Varying || !(operand(0).isRowUniform() || operand(1).isRowUniform()))
      return Shape::varying();
    if (!mask)
      return likely(a);
    const unsigned alignment = std::max<unsigned>(a.alignment, llvm::countr_zero(static_cast<std::uint64_t>(*mask)));
    if (a.hasBase() && static_cast<std::uint32_t>(*mask) == ~0U && !laneBits(a))
      return {Kind::Low32, false, a.alignment, a.stride};
    const std::uint64_t changing = std::abs(a.stride) * (lanes_ - 1);
    const std::uint64_t kept = changing & *mask;
    if (kept != 0 && kept != changing)
      return Shape::varying();
    return laneBits(a) ? Shape::strided(kept ? a.stride : 0, alignment) : Shape::likely(kept ? a.stride : 0);
  }

  Shape withBitsChanged() const {
    const Shape a = operand(0);
    if (const auto* either = dyn_cast<PossiblyDisjointInst>(&instruction_); either && either->isDisjoint())
      return sum(a, operand(1));
    const auto bits = constant();
    if (bits == -1 && instruction_.getOpcode() == Instruction::Xor)
      return sum(scaled(a, -1), Shape::uniform());
    if (bits && laneBits(a) && (laneBits(a) & *bits) == 0)
      return sum(a, operand(1));
    return likely(sum(a, operand(1)));
  }

  Shape divided() const {
    const Shape a = operand(0);
    const unsigned opcode = instruction_.getOpcode();
    const bool remainder = opcode == Instruction::URem || opcode == Instruction::SRem;
    const auto divisor = constant();
    if (a.kind == Kind::Varying || !operand(1).isRowUniform())
      return Shape::varying();
    if (divisor && *divisor > 0) {
      const std::int64_t span = std::abs(a.stride) * lanes_;
      if (*divisor < span)
        return Shape::varying();
      if (laneBits(a) && *divisor % span == 0 && (opcode == Instruction::UDiv || opcode == Instruction::URem))
        return remainder ? Shape::strided(a.stride, Log2_64(span)) : Shape::uniform();
    }
    return Shape::likely(remainder ? a.stride : 0);
  }

  Shape widened(Shape a, unsigned fromBits) const {
    if (fromBits == 1)
      return a.isRowUniform() ? a : Shape::varying();
    if (a.isRowUniform() || (laneBits(a) && laneBits(a) >> (fromBits - 1) == 0))
      return a;
    a.kind = std::max(a.kind, fromBits >= 32 ? Kind::Low32 : Kind::Likely);
    return a;
  }

  Shape truncated() const {
    Shape a = operand(0);
    if (a.kind == Kind::Low32 && bitsOf(&instruction_) <= 32)
      a.kind = Kind::Strided;
    return a;
  }

  /// A lane that held poison may become anything, so also what the stride says.
  Shape frozen() const {
    const Shape a = operand(0);
    return a.kind == Kind::Low32 ? likely(a) : a;
  }

  Shape address() const {
    const DataLayout& layout = instruction_.getDataLayout();
    Shape total = operand(0);
    for (auto step = gep_type_begin(instruction_); step != gep_type_end(instruction_); ++step) {
      Shape index = shapeOf_(step.getOperand());
      if (bitsOf(step.getOperand()) < 64)
        index = widened(index, bitsOf(step.getOperand()));
      total = sum(total, step.isStruct() ? Shape::uniform() : scaled(index, step.getSequentialElementStride(layout)));
    }
    return total;
  }

  /// A bound that is aligned like the block that the lanes count through does not cut it.
  Shape compared() const {
    const auto& comparison = cast<ICmpInst>(instruction_);
    const bool swapped = operand(0).isRowUniform();
    const Shape a = operand(swapped ? 1 : 0);
    const Shape bound = operand(swapped ? 0 : 1);
    const auto predicate = swapped ? comparison.getSwappedPredicate() : comparison.getPredicate();
    const std::uint64_t bits = laneBits(a);
    if (!bits || !bound.isRowUniform() || comparison.isEquality() || bits >> (bitsOf(comparison.getOperand(0)) - 1))
      return Shape::varying();
    unsigned alignment = bound.alignment;
    if (ICmpInst::isGT(predicate) || ICmpInst::isLE(predicate))
      alignment = constant() ? llvm::countr_one(static_cast<std::uint64_t>(*constant())) : 0;
    return alignment > Log2_64(bits) ? Shape::uniform() : Shape::varying();
  }

  Shape called() const {
    if (isa<MinMaxIntrinsic>(instruction_))
      return blend(operand(0), operand(1));
    if (const auto* saturating = dyn_cast<SaturatingInst>(&instruction_))
      return likely(sum(operand(0), scaled(operand(1), saturating->getBinaryOp() == Instruction::Sub ? -1 : 1)));
    if (cast<CallInst>(instruction_).getIntrinsicID() == Intrinsic::abs)
      return likely(operand(0));
    if (primitiveOf(&instruction_) == Primitive::Guard && operand(1).isRowUniform())
      return operand(0);
    return Shape::varying();
  }

  const Instruction& instruction_;
  unsigned lanes_;
  function_ref<Shape(const Value*)> shapeOf_;
};

unsigned uniformAlignment(const Instruction& instruction, function_ref<Shape(const Value*)> shapeOf) {
  const auto of = [&](unsigned index) -> unsigned { return shapeOf(instruction.getOperand(index)).alignment; };
  switch (instruction.getOpcode()) {
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Or: return std::min(of(0), of(1));
  case Instruction::And: return std::max(of(0), of(1));
  case Instruction::Mul: return of(0) + of(1);
  case Instruction::Shl: {
    const auto* count = dyn_cast<ConstantInt>(instruction.getOperand(1));
    return of(0) + (count ? count->getLimitedValue(64) : 0);
  }
  case Instruction::SExt:
  case Instruction::ZExt:
  case Instruction::Trunc: return of(0);
  case Instruction::Select: return std::min(of(1), of(2));
  default: return 0;
  }
}

Shape normalized(Shape shape, const Instruction& instruction) {
  const unsigned bits = instruction.getDataLayout().getTypeSizeInBits(instruction.getType());
  shape.stride = SignExtend64(shape.stride, bits);
  if (shape.kind == Kind::Low32 && bits <= 32)
    shape.kind = Kind::Strided;
  if (shape.kind == Kind::Low32 && shape.stride == 0)
    shape.kind = Kind::Likely;
  if (shape.kind == Kind::Varying || (bits == 1 && !shape.isRowUniform()))
    return Shape::varying();
  if (shape.kind != Kind::Strided)
    shape.alignment = 0;
  return shape;
}

} // namespace

Shape meet(const Shape& a, const Shape& b) {
  if (a.kind == Kind::Unknown || b.kind == Kind::Unknown)
    return a.kind == Kind::Unknown ? b : a;
  Shape both{std::max(a.kind, b.kind), false, std::min(a.alignment, b.alignment), a.stride};
  if (both.kind == Kind::Varying || a.stride != b.stride)
    both = Shape::varying();
  both.perRow = a.perRow || b.perRow;
  return both;
}

Shape blend(const Shape& a, const Shape& b) {
  if (a.isRowUniform() && b.isRowUniform())
    return Shape::varying();
  if (a.kind == Kind::Unknown || a.isRowUniform())
    return b.isRowUniform() ? Shape::varying() : likely(b);
  return likely(b.isRowUniform() ? a : meet(a, b));
}

Shape inferShape(const Instruction& instruction, unsigned lanes, function_ref<Shape(const Value*)> shapeOf) {
  bool rowUniform = true;
  bool perRow = false;
  bool simple = instruction.getType()->isIntOrPtrTy() && instruction.getType()->getScalarSizeInBits() <= 64;
  for (const Value* operand : instruction.operands()) {
    const Shape shape = shapeOf(operand);
    rowUniform &= shape.isRowUniform();
    perRow |= shape.perRow;
    simple &= !operand->getType()->isVectorTy() && operand->getType()->getScalarSizeInBits() <= 64;
  }

  Shape shape = Shape::varying();
  if (rowUniform)
    shape = Shape::uniform(uniformAlignment(instruction, shapeOf));
  else if (simple)
    shape = normalized(Rules(instruction, lanes, shapeOf).infer(), instruction);
  shape.perRow = perRow;
  return shape;
}

} // namespace clarify::compiler

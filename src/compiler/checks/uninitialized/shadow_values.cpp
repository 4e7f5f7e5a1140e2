#include "compiler/checks/uninitialized/shadow_values.hpp"

#include "compiler/checks/uninitialized/taint.hpp"
#include "compiler/primitives.hpp"
#include "compiler/type_parts.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace clarify::compiler {
namespace {

class ShadowRules {
public:
  ShadowRules(IRBuilderBase& builder, Instruction& instruction, ShadowOf shadowOf)
      : builder_(builder), instruction_(instruction), shadowOf_(shadowOf), type_(shadowType(instruction.getType())) {}

  Value* compute() {
    switch (instruction_.getOpcode()) {
    case Instruction::Select:
      return combineShadows(builder_, builder_.CreateSelect(operand(0), shadow(1), shadow(2)), converted(0));
    case Instruction::ExtractElement:
      return combineShadows(builder_, builder_.CreateFreeze(builder_.CreateExtractElement(shadow(0), operand(1))),
                            converted(1));
    case Instruction::InsertElement:
      return builder_.CreateFreeze(builder_.CreateInsertElement(shadow(0), shadow(1), operand(2)));
    case Instruction::ShuffleVector: return ofShuffle(cast<ShuffleVectorInst>(instruction_).getShuffleMask());
    case Instruction::ExtractValue:
      return builder_.CreateExtractValue(shadow(0), cast<ExtractValueInst>(instruction_).getIndices());
    case Instruction::InsertValue:
      return builder_.CreateInsertValue(shadow(0), shadow(1), cast<InsertValueInst>(instruction_).getIndices());
    case Instruction::BitCast: return hasWholeBytes() ? builder_.CreateBitCast(shadow(0), type_) : converted(0);
    case Instruction::Trunc: return hasWholeBytes() ? builder_.CreateTrunc(shadow(0), type_) : converted(0);
    case Instruction::Shl:
    case Instruction::LShr:
    case Instruction::AShr: return hasWholeBytes() ? ofShift() : ofAnyOperand();
    case Instruction::And: return ofMasking(operand(0), operand(1));
    case Instruction::Or:
      return isCondition() ? ofMasking(builder_.CreateNot(operand(0)), builder_.CreateNot(operand(1))) : ofAnyOperand();
    case Instruction::Xor: return ofExclusiveOr();
    case Instruction::Mul: return repeatsByte(instruction_) ? builder_.CreateMul(shadow(0), operand(1)) : ofProduct();
    default: return primitiveOf(&instruction_) == Primitive::Shuffle ? ofLaneShuffle() : ofAnyOperand();
    }
  }

private:
  Value* operand(unsigned index) const { return instruction_.getOperand(index); }
  Value* shadow(unsigned index) const { return shadowOf_(operand(index)); }
  Value* converted(unsigned index) const { return convertShadow(builder_, shadow(index), type_); }
  Value* zero() const { return Constant::getNullValue(type_); }
  bool isCondition() const { return instruction_.getType()->isIntOrIntVectorTy(1); }
  bool hasWholeBytes() const {
    return instruction_.getType()->getScalarSizeInBits() % 8 == 0 &&
           operand(0)->getType()->getScalarSizeInBits() % 8 == 0;
  }

  Value* ofAnyOperand() const {
    Value* result = zero();
    auto* call = dyn_cast<CallInst>(&instruction_);
    for (const Use& use : call ? call->args() : instruction_.operands())
      if (use->getType()->isSized())
        result = combineShadows(builder_, result, converted(use.getOperandNo()));
    return result;
  }

  Value* ofShuffle(ArrayRef<int> mask) const {
    const auto exists = map_to_vector(mask, [&](int index) -> Constant* { return builder_.getInt1(index >= 0); });
    return builder_.CreateSelect(ConstantVector::get(exists), builder_.CreateShuffleVector(shadow(0), shadow(1), mask),
                                 zero());
  }

  Value* ofLaneShuffle() const {
    return combineShadows(builder_, callPrimitive(builder_, Primitive::Shuffle, type_, {shadow(0), operand(1)}),
                          shadow(1));
  }

  /// By whole bytes, rounding up, but never all of them.
  Value* ofShift() const {
    const auto constant = [&](std::uint64_t value) { return ConstantInt::get(type_, value); };
    Value* amount = builder_.CreateAnd(builder_.CreateAdd(builder_.CreateFreeze(operand(1)), constant(7)),
                                       builder_.CreateNot(constant(7)));
    amount = builder_.CreateBinaryIntrinsic(Intrinsic::umin, amount, constant(type_->getScalarSizeInBits() - 8));
    const bool left = instruction_.getOpcode() == Instruction::Shl;
    return combineShadows(
        builder_, left ? builder_.CreateShl(shadow(0), amount) : builder_.CreateLShr(shadow(0), amount), shadow(1));
  }

  /// 0xFF for each byte that is not zero.
  Value* nonZeroBytes(Value* bits) const {
    Constant* low = repeatByte(type_, 0x7F);
    Value* tops = builder_.CreateAnd(builder_.CreateOr(builder_.CreateAdd(builder_.CreateAnd(bits, low), low), bits),
                                     repeatByte(type_, 0x80));
    return builder_.CreateOr(builder_.CreateSub(tops, builder_.CreateLShr(tops, 7)), tops);
  }

  /// A zero byte in one operand hides the other's. So does any zero bit where `x & ~bit` or `x & mask | y` makes room.
  Value* ofMasking(Value* left, Value* right) const {
    const bool isMerged =
        any_of(instruction_.users(), [](User* user) { return match(user, m_Or(m_Value(), m_Value())); });
    const auto through = [&](unsigned index, Value* mask) -> Value* {
      if (isClean(shadow(index)))
        return zero();
      const APInt* known = nullptr;
      const bool clearsBits =
          isMerged || match(mask, m_Not(m_Value())) || (match(mask, m_APInt(known)) && (~*known).isPowerOf2());
      mask = builder_.CreateSExt(builder_.CreateFreeze(mask), type_);
      Value* open = isCondition() ? mask
                    : clearsBits  ? builder_.CreateNot(nonZeroBytes(builder_.CreateNot(mask)))
                                  : nonZeroBytes(mask);
      if (!isClean(shadow(1 - index)))
        open = builder_.CreateOr(open, nonZeroBytes(shadow(1 - index)));
      return builder_.CreateAnd(shadow(index), open);
    };
    Value* first = through(0, right);
    return combineShadows(builder_, first, through(1, left));
  }

  /// `a ^ ((a ^ b) & mask)` is bitselect.
  Value* ofExclusiveOr() const {
    Value* a = nullptr;
    Value* b = nullptr;
    Value* mask = nullptr;
    if (!hasWholeBytes() ||
        !match(&instruction_, m_c_Xor(m_Value(a), m_c_And(m_c_Xor(m_Deferred(a), m_Value(b)), m_Value(mask)))))
      return ofAnyOperand();
    Value* fromA = builder_.CreateAnd(shadowOf_(a), nonZeroBytes(builder_.CreateNot(mask)));
    Value* fromB = builder_.CreateAnd(shadowOf_(b), nonZeroBytes(mask));
    return combineShadows(builder_, combineShadows(builder_, fromA, fromB), shadowOf_(mask));
  }

  /// Zero times anything is zero, in integers.
  Value* ofProduct() const {
    const auto through = [&](unsigned index) {
      Value* hidden =
          builder_.CreateAnd(builder_.CreateIsNull(operand(1 - index)), builder_.CreateIsNull(shadow(1 - index)));
      return isClean(shadow(index)) ? zero() : builder_.CreateSelect(hidden, zero(), shadow(index));
    };
    Value* first = through(0);
    return combineShadows(builder_, first, through(1));
  }

  IRBuilderBase& builder_;
  Instruction& instruction_;
  ShadowOf shadowOf_;
  Type* type_;
};

} // namespace

Type* shadowType(Type* type) {
  LLVMContext& context = type->getContext();
  if (auto* members = dyn_cast<StructType>(type))
    return StructType::get(context, map_to_vector(members->elements(), shadowType), members->isPacked());
  if (type->isArrayTy())
    return ArrayType::get(shadowType(type->getArrayElementType()), type->getArrayNumElements());
  const unsigned bits = type->isPtrOrPtrVectorTy()    ? 64
                        : type->isIntOrIntVectorTy(1) ? 32
                                                      : type->getScalarSizeInBits();
  return type->getWithNewType(Type::getIntNTy(context, alignTo(bits, 8)));
}

bool isClean(Value* shadow) { return isa<Constant>(shadow) && cast<Constant>(shadow)->isNullValue(); }

Constant* repeatByte(Type* shadow, std::uint8_t byte) {
  return ConstantInt::get(shadow, APInt::getSplat(shadow->getScalarSizeInBits(), APInt(8, byte)));
}

Value* computeShadow(IRBuilderBase& builder, Instruction& instruction, ShadowOf shadowOf) {
  return ShadowRules(builder, instruction, shadowOf).compute();
}

Value* combineShadows(IRBuilderBase& builder, Value* first, Value* second) {
  if (isClean(first) || isClean(second))
    return isClean(first) ? second : first;
  if (!first->getType()->isAggregateType())
    return builder.CreateBinaryIntrinsic(Intrinsic::umax, first, second);
  for (unsigned i = 0; i < memberCount(first->getType()); ++i) {
    Value* member = builder.CreateExtractValue(first, i);
    first = builder.CreateInsertValue(first, combineShadows(builder, member, builder.CreateExtractValue(second, i)), i);
  }
  return first;
}

Value* convertShadow(IRBuilderBase& builder, Value* shadow, Type* type) {
  Type* from = shadow->getType();
  Value* result = Constant::getNullValue(type);
  if (from == type || isClean(shadow))
    return from == type ? shadow : result;
  if (type->isAggregateType()) {
    for (unsigned i = 0; i < memberCount(type); ++i)
      result = builder.CreateInsertValue(result,
                                         convertShadow(builder, shadow, ExtractValueInst::getIndexedType(type, i)), i);
    return result;
  }
  if (from->isAggregateType()) {
    for (unsigned i = 0; i < memberCount(from); ++i)
      result = combineShadows(builder, result, convertShadow(builder, builder.CreateExtractValue(shadow, i), type));
    return result;
  }
  if (from->isVectorTy() != type->isVectorTy() || widthOf(from) != widthOf(type)) {
    Value* any = from->isVectorTy() ? builder.CreateExtractElement(shadow, std::uint64_t{0}) : shadow;
    for (unsigned i = 1; i < widthOf(from); ++i)
      any = combineShadows(builder, any, builder.CreateExtractElement(shadow, i));
    any = convertShadow(builder, any, type->getScalarType());
    return type->isVectorTy() ? builder.CreateVectorSplat(widthOf(type), any) : any;
  }
  for (unsigned low = 0; low < from->getScalarSizeInBits(); low += type->getScalarSizeInBits())
    result = combineShadows(builder, result,
                            builder.CreateZExtOrTrunc(low > 0 ? builder.CreateLShr(shadow, low) : shadow, type));
  return result;
}

} // namespace clarify::compiler

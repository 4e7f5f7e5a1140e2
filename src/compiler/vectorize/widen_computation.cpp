#include "compiler/vectorize/widen.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/VectorTypeUtils.h>

#include <cmath>

using namespace llvm;

namespace clarify::compiler {
namespace {

/// An idle work-item's divisor may be zero even where the optimiser has proved that no active one's is.
Value* safeDivisor(GangBuilder& gang, Value* divisor, Value* active) {
  if (isa<Constant>(divisor))
    return divisor;
  return gang.CreateSelect(active, divisor, ConstantInt::get(divisor->getType(), 1));
}

Value* computeBase(GangBuilder& gang, Instruction& instruction, unsigned row, const Mask& mask) {
  const bool fromStrided =
      any_of(instruction.operands(), [&](Value* operand) { return !gang.shapes.of(operand).isRowUniform(); });
  if (auto* either = dyn_cast<PossiblyDisjointInst>(&instruction); either && either->isDisjoint() && fromStrided)
    return gang.CreateAdd(gang.base(either->getOperand(0), row), gang.base(either->getOperand(1), row));

  Instruction* copy = instruction.clone();
  for (Use& operand : copy->operands())
    operand.set(gang.base(operand, row));
  // Lane 0 may be idle, or hold poison that it never uses, and the other lanes still count from it.
  if (fromStrided)
    copy->dropPoisonGeneratingAnnotations();
  if (gang.shapes.of(&instruction).perRow && !mask.isFull()) {
    copy->dropUBImplyingAttrsAndMetadata();
    if (copy->isIntDivRem())
      copy->setOperand(1, safeDivisor(gang, copy->getOperand(1), gang.anyInRow(mask.rows[row])));
  }
  return gang.Insert(copy);
}

/// CPUs have no vector division of integers, but floating point is exact for those of up to half its width.
/// `sharedDivisor` is the scalar, if all lanes have the same.
Value* divideInFloat(GangBuilder& gang, unsigned opcode, Value* dividend, Value* divisor, Value* sharedDivisor) {
  Type* type = dividend->getType();
  Type* real = gang.acrossLanes(type->getScalarSizeInBits() <= 16 ? gang.getFloatTy() : gang.getDoubleTy());
  const bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  const auto toReal = isSigned ? Instruction::SIToFP : Instruction::UIToFP;
  Value* exact = gang.CreateCast(toReal, dividend, real);
  if (sharedDivisor) {
    // A reciprocal that is a few units too large keeps whole quotients whole, and lifts no other to the next integer.
    Type* scalar = real->getScalarType();
    Value* one = ConstantFP::get(scalar, 1 + std::ldexp(1.0, 4 - scalar->getFPMantissaWidth()));
    exact = gang.CreateFMul(exact, gang.splat(gang.CreateFDiv(one, gang.CreateCast(toReal, sharedDivisor, scalar))));
  } else {
    exact = gang.CreateFDiv(exact, gang.CreateCast(toReal, divisor, real));
  }
  Value* quotient = gang.CreateCast(isSigned ? Instruction::FPToSI : Instruction::FPToUI, exact, type);
  const bool wantsQuotient = opcode == Instruction::SDiv || opcode == Instruction::UDiv;
  return wantsQuotient ? quotient : gang.CreateSub(dividend, gang.CreateMul(quotient, divisor));
}

/// Builds the vectors of one row of an instruction, component by component.
class RowWidener {
public:
  RowWidener(GangBuilder& gang, Instruction& instruction, unsigned row, const Mask& mask, Values& out)
      : gang_(gang), instruction_(instruction), row_(row), mask_(mask), out_(out),
        types_(componentsOf(instruction.getType())) {}

  bool widen() {
    if (isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst, ExtractValueInst, InsertValueInst>(
            instruction_)) {
      for (unsigned component = 0; component < types_.size(); ++component)
        out_.push_back(rearranged(component));
      return true;
    }
    if (isa<BitCastInst>(instruction_))
      return reinterpret();
    if (auto* call = dyn_cast<CallInst>(&instruction_))
      return widenCall(*call);
    if (!isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, FreezeInst, GetElementPtrInst>(instruction_))
      return false;
    for (unsigned component = 0; component < types_.size(); ++component)
      out_.push_back(elementWise(component));
    return true;
  }

private:
  /// Null unless the operand is a scalar that is the same across the row.
  Value* sharedScalar(unsigned index) {
    Value* value = instruction_.getOperand(index);
    return gang_.shapes.of(value).isRowUniform() && !value->getType()->isVectorTy() ? gang_.base(value, row_) : nullptr;
  }

  Value* operand(unsigned index, unsigned component) {
    Value* value = instruction_.getOperand(index);
    return gang_.vector(value, row_,
                        value->getType()->isVectorTy() || value->getType()->isAggregateType() ? component : 0);
  }
  bool staysScalar(unsigned index) const {
    Value* value = instruction_.getOperand(index);
    const bool mayBe = isa<GetElementPtrInst>(instruction_) || (isa<SelectInst>(instruction_) && index == 0);
    return mayBe && !value->getType()->isVectorTy() && gang_.shapes.of(value).isRowUniform();
  }

  Value* elementWise(unsigned component) {
    Values operands;
    for (unsigned i = 0; i < instruction_.getNumOperands(); ++i)
      operands.push_back(staysScalar(i) ? gang_.base(instruction_.getOperand(i), row_) : operand(i, component));
    if (instruction_.isIntDivRem() && !isa<Constant>(operands[1])) {
      if (types_[component]->getIntegerBitWidth() <= 32)
        return divideInFloat(gang_, instruction_.getOpcode(), operands[0], operands[1], sharedScalar(1));
      operands[1] = safeDivisor(gang_, operands[1], gang_.merged(mask_, gang_.rowsOf(&instruction_)).rows[row_]);
    }
    Instruction* copy = instruction_.clone();
    for (auto [use, value] : zip_equal(copy->operands(), operands))
      use.set(value);
    copy->mutateType(gang_.acrossLanes(types_[component]));
    copy->dropUnknownNonDebugMetadata();
    if (none_of(operands, [](Value* value) { return value->getType()->isVectorTy(); }))
      copy->mutateType(types_[component]);
    return gang_.splat(gang_.Insert(copy));
  }

  /// The first component of the member of operand 0 at `indices`.
  unsigned firstComponent(ArrayRef<unsigned> indices) const {
    unsigned first = 0;
    Type* type = instruction_.getOperand(0)->getType();
    for (const unsigned index : indices) {
      for (unsigned member = 0; member < index; ++member)
        first += componentsOf(ExtractValueInst::getIndexedType(type, member)).size();
      type = ExtractValueInst::getIndexedType(type, index);
    }
    return first;
  }

  Value* isIndex(unsigned indexOperand, unsigned component) {
    Value* index = gang_.natural(instruction_.getOperand(indexOperand), row_);
    return gang_.CreateICmpEQ(index, ConstantInt::get(index->getType(), component));
  }

  Value* rearranged(unsigned component) {
    const unsigned count = componentsOf(instruction_.getOperand(0)->getType()).size();
    if (auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction_)) {
      const int source = shuffle->getMaskValue(component);
      return source < 0 ? PoisonValue::get(gang_.acrossLanes(types_[0])) : operand(source / count, source % count);
    }
    if (auto* extract = dyn_cast<ExtractValueInst>(&instruction_))
      return operand(0, firstComponent(extract->getIndices()) + component);
    if (auto* insert = dyn_cast<InsertValueInst>(&instruction_)) {
      const unsigned within = component - firstComponent(insert->getIndices());
      return within < componentsOf(insert->getOperand(1)->getType()).size() ? operand(1, within)
                                                                            : operand(0, component);
    }
    if (isa<InsertElementInst>(instruction_)) {
      Value* here = isIndex(2, component);
      if (auto* known = dyn_cast<ConstantInt>(here))
        return known->isOne() ? operand(1, 0) : operand(0, component);
      return gang_.CreateSelect(here, operand(1, 0), operand(0, component));
    }
    if (auto* known = dyn_cast<ConstantInt>(instruction_.getOperand(1)))
      return operand(0, known->getLimitedValue(count - 1));
    Value* result = operand(0, 0);
    for (unsigned i = 1; i < count; ++i)
      result = gang_.CreateSelect(isIndex(1, i), operand(0, i), result);
    return result;
  }

  bool reinterpret() {
    const unsigned from = instruction_.getOperand(0)->getType()->getScalarSizeInBits();
    const unsigned to = instruction_.getType()->getScalarSizeInBits();
    if (from % to != 0 && to % from != 0)
      return false;
    Type* source = gang_.acrossLanes(gang_.getIntNTy(from));
    Type* result = gang_.acrossLanes(gang_.getIntNTy(to));
    for (unsigned component = 0; component < types_.size(); ++component) {
      Value* bits = gang_.CreateBitCast(operand(0, component * to / from), source);
      if (from > to)
        bits = gang_.CreateTrunc(gang_.CreateLShr(bits, component * to % from), result);
      // A vector of three has poison in its fourth place, which must not spread to the others.
      const auto part = [&](unsigned i) {
        return gang_.CreateZExt(gang_.CreateFreeze(gang_.CreateBitCast(operand(0, component * to / from + i), source)),
                                result);
      };
      for (unsigned i = 0; from < to && i < to / from; ++i)
        bits = i == 0 ? part(0) : gang_.CreateOr(bits, gang_.CreateShl(part(i), i * from));
      out_.push_back(gang_.CreateBitCast(bits, gang_.acrossLanes(types_[component])));
    }
    return true;
  }

  bool widenCall(CallInst& call) {
    const Intrinsic::ID id = call.getIntrinsicID();
    const StringRef name = call.getCalledFunction()->getName();
    const bool isMath = name.starts_with("__clarify_math_");
    const bool givesStruct = call.getType()->isStructTy();
    if ((!isMath && !isTriviallyVectorizable(id) && !isa<WithOverflowInst>(call)) ||
        (givesStruct && call.getArgOperand(0)->getType()->isVectorTy()))
      return false;
    const auto needsScalar = [&](unsigned i) { return !isMath && isVectorIntrinsicWithScalarOpAtArg(id, i, nullptr); };
    for (unsigned i = 0; i < call.arg_size(); ++i)
      if (needsScalar(i) && !gang_.shapes.of(call.getArgOperand(i)).isRowUniform())
        return false;

    Type* type = toVectorizedTy(call.getType()->getScalarType(), ElementCount::getFixed(gang_.lanes));
    for (unsigned component = 0; component < (givesStruct ? 1 : types_.size()); ++component) {
      Values operands;
      for (unsigned i = 0; i < call.arg_size(); ++i)
        operands.push_back(needsScalar(i) ? gang_.base(call.getArgOperand(i), row_) : operand(i, component));
      Value* result = isMath ? callMath(name, type, operands) : gang_.CreateIntrinsic(type, id, operands);
      if (auto* built = dyn_cast<Instruction>(result))
        built->copyIRFlags(&call);
      for (unsigned member = 0; member < (givesStruct ? types_.size() : 1); ++member)
        out_.push_back(givesStruct ? gang_.CreateExtractValue(result, member) : result);
    }
    return true;
  }

  Value* callMath(StringRef name, Type* type, const Values& operands) {
    const auto types = map_to_vector(operands, [](Value* value) { return value->getType(); });
    FunctionCallee callee = instruction_.getModule()->getOrInsertFunction((name + ".v" + Twine(gang_.lanes)).str(),
                                                                          FunctionType::get(type, types, false));
    auto* function = cast<Function>(callee.getCallee());
    function->setDoesNotAccessMemory();
    function->setDoesNotThrow();
    function->setWillReturn();
    return gang_.CreateCall(callee, operands);
  }

  GangBuilder& gang_;
  Instruction& instruction_;
  unsigned row_;
  const Mask& mask_;
  Values& out_;
  SmallVector<Type*, 4> types_;
};

} // namespace

bool widenComputation(GangBuilder& gang, Instruction& instruction, const Mask& mask) {
  const Shape shape = gang.shapes.of(&instruction);
  Wide wide;
  for (unsigned row = 0; row < gang.rowsOf(&instruction); ++row) {
    if (shape.hasBase())
      wide.bases.push_back(computeBase(gang, instruction, row, mask));
    if (shape.kind != Shape::Kind::Strided && !RowWidener(gang, instruction, row, mask, wide.vectors).widen())
      return false;
  }
  gang.define(&instruction, std::move(wide));
  return true;
}

} // namespace clarify::compiler

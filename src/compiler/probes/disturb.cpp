#include "compiler/probes/disturb.hpp"

#include "compiler/probes/disturb_images.hpp"
#include "compiler/probes/error_bounds.hpp"
#include "compiler/probes/stores.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <cmath>

using namespace llvm;

namespace clarify::compiler {
namespace {

/// Errors pause for this many iterations in every four times as many.
constexpr std::uint32_t pauseIterations = 256;
constexpr std::uint32_t mostIterations = 1U << 24;
constexpr float snapUlps = 8;

bool isFloat(const Value* value) { return value->getType()->isFPOrFPVectorTy(); }

bool comparesFloats(const Instruction& instruction) {
  return isa<FCmpInst>(instruction) || StringRef(builtInName(instruction)).starts_with("is");
}

/// The greater of two zeros may be either.
bool choosesEitherZero(StringRef name) {
  return name.ends_with("min") || name.ends_with("max") || name.ends_with("mag") || name == "clamp";
}

/// The amplitude in each block.
class Pauses {
public:
  Pauses(Function& kernel, Noise& noise) : loops_(DominatorTree(kernel)), amplitudes_{{nullptr, noise.amplitude}} {
    for (Loop* loop : loops_.getLoopsInPreorder()) {
      Value* outer = amplitudes_[loop->getParentLoop()];
      const bool mayNotEnd = any_of(loop->blocks(), [](BasicBlock* block) { return any_of(*block, comparesFloats); });
      amplitudes_[loop] = mayNotEnd ? pause(*loop, noise, outer) : outer;
    }
  }

  Value* amplitudeAt(const Instruction& place) const { return amplitudes_.at(loops_.getLoopFor(place.getParent())); }

  /// Last, since it adds blocks.
  void endRunaways() const {
    for (Instruction* isRunaway : runaways_) {
      Instruction* end = SplitBlockAndInsertIfThen(isRunaway, std::next(isRunaway->getIterator()), true);
      ReplaceInstWithInst(end, ReturnInst::Create(end->getContext()));
    }
  }

private:
  Value* pause(const Loop& loop, Noise& noise, Value* outer) {
    BasicBlock* header = loop.getHeader();
    noise.SetInsertPoint(header, header->begin());
    PHINode* count = noise.CreatePHI(noise.getInt32Ty(), 2);
    noise.SetInsertPoint(header->getFirstInsertionPt());
    Value* next = noise.CreateAdd(count, noise.getInt32(1));
    for (BasicBlock* from : predecessors(header))
      count->addIncoming(loop.contains(from) ? next : noise.getInt32(0), from);
    runaways_.push_back(cast<Instruction>(noise.CreateICmpUGT(count, noise.getInt32(mostIterations))));
    Value* phase = noise.CreateAnd(noise.CreateAdd(count, noise.seed()), 3 * pauseIterations);
    Value* pauses =
        noise.CreateAnd(noise.CreateICmpUGE(count, noise.getInt32(pauseIterations)), noise.CreateIsNull(phase));
    return noise.CreateSelect(pauses, Constant::getNullValue(outer->getType()), outer);
  }

  LoopInfo loops_;
  DenseMap<const Loop*, Value*> amplitudes_;
  SmallVector<Instruction*> runaways_;
};

class Disturber {
public:
  Disturber(Noise& noise, MathPermissions math, bool full) : noise_(noise), math_(math), full_(full) {}

  void visit(Instruction& instruction) {
    const std::string name = builtInName(instruction);
    noise_.SetInsertPoint(&instruction);
    Value* isOpen = full_ && math_.finiteOnly && comparesFloats(instruction) ? anyIsNotFinite(instruction) : nullptr;
    if (full_)
      loosenOperands(instruction, name);
    if (name.starts_with("read_image"))
      disturbCoordinates(noise_, cast<CallInst>(instruction));
    else if (name == "write_imagef" || name == "write_imageh")
      disturbColor(noise_, cast<CallInst>(instruction));
    const std::optional<ErrorBound> bound = isFloat(&instruction) ? errorBoundOf(name, math_.unsafe) : std::nullopt;
    for (Use& operand : instruction.operands())
      if (bound && bound->operandUlps > 0 && isFloat(operand))
        operand.set(noise_.shake(operand, bound->operandUlps));

    const SmallVector<Use*> uses(make_pointer_range(instruction.uses()));
    noise_.SetInsertPoint(instruction.getNextNode());
    Value* result = bound ? builtIn(cast<CallInst>(instruction), *bound) : resultOf(instruction, name);
    if (const Domain domain = domainOf(name); full_ && isFloat(result) && domain != Domain::All)
      result = outsideDomain(cast<CallInst>(instruction), domain, result);
    if (full_ && isFloat(result) && choosesEitherZero(name))
      result = anyZero(result);
    if (isOpen)
      result = when(Disturbance::Wild, isOpen, anyTruth(result), result);
    for (Use* use : uses)
      use->set(result);
  }

private:
  Value* constant(const Value* like, double value) const { return ConstantFP::get(like->getType(), value); }
  Value* isNan(Value* value) { return noise_.CreateFCmpUNO(value, value); }
  Value* when(Disturbance::Mode mode, Value* condition, Value* then, Value* otherwise) {
    return noise_.CreateSelect(noise_.CreateAnd(noise_.spread(noise_.isOn(mode), condition), condition), then,
                               otherwise);
  }
  Value* anySign(Value* value) { return noise_.CreateCopySign(value, noise_.error(value)); }
  /// Of two runs with opposite amplitudes, one gives true and the other false.
  Value* anyTruth(Value* like) {
    Value* error = noise_.error(ConstantFP::get(like->getType()->getWithNewType(noise_.getFloatTy()), 1));
    return noise_.CreateSExt(noise_.CreateFCmpOGT(error, constant(error, 0)), like->getType());
  }

  Value* isNotFinite(Value* value) {
    return noise_.CreateFCmpUEQ(noise_.magnitude(value), ConstantFP::getInfinity(value->getType()));
  }

  /// Null if it has no floats.
  Value* anyIsNotFinite(Instruction& test) {
    Value* any = nullptr;
    for (Value* operand : make_filter_range(test.operand_values(), isFloat))
      any = any ? noise_.CreateOr(any, isNotFinite(operand)) : isNotFinite(operand);
    return any;
  }

  Value* anyZero(Value* value) {
    return noise_.CreateSelect(noise_.CreateFCmpOEQ(value, constant(value, 0)), anySign(value), value);
  }

  /// The sign and the payload of a NaN are the device's to choose.
  Value* anyNan(Value* value) {
    Type* type = value->getType();
    Type* integers = type->getWithNewType(noise_.getIntNTy(type->getScalarSizeInBits()));
    Value* word = noise_.CreateZExt(noise_.hash(value), type->getWithNewType(noise_.getInt64Ty()));
    Value* bits = noise_.CreateTrunc(noise_.CreateMul(word, ConstantInt::get(word->getType(), 0x100000001)), integers);
    bits = noise_.CreateOr(bits, noise_.CreateBitCast(ConstantFP::getInfinity(type), integers));
    return noise_.CreateSelect(isNan(value), noise_.CreateBitCast(noise_.CreateOr(bits, 1), type), value);
  }

  Value* loosen(Value* value, StringRef name) {
    const fltSemantics& format = value->getType()->getScalarType()->getFltSemantics();
    Value* size = noise_.magnitude(value);
    Value* isDenormal =
        noise_.CreateFCmpOLT(size, ConstantFP::get(value->getType(), APFloat::getSmallestNormalized(format)));
    Value* result = when(Disturbance::Flush, isDenormal, noise_.CreateCopySign(constant(value, 0), value), value);
    if (math_.noSignedZeros)
      result = anyZero(result);
    if (name == "copysign" || name == "signbit")
      result = anyNan(result);
    if (!math_.finiteOnly)
      return result;
    return when(Disturbance::Wild, isNotFinite(value), noise_.random(value), result);
  }

  void loosenOperands(Instruction& instruction, StringRef name) {
    const auto* store = dyn_cast<StoreInst>(&instruction);
    const bool showsBits = isa<BitCastInst>(instruction) || name.starts_with("vstore") ||
                           (store && mayBeOutput(*store->getPointerOperand()));
    for (Use& operand : instruction.operands()) {
      if (!isFloat(operand) || isa<Constant>(operand))
        continue;
      if (showsBits)
        operand.set(anyNan(isa<BitCastInst>(instruction) && !math_.noSignedZeros ? operand.get() : anyZero(operand)));
      else if (isa<BinaryOperator, FCmpInst, CallInst, FPExtInst, FPTruncInst>(instruction))
        operand.set(loosen(operand, name));
    }
  }

  Value* builtIn(CallInst& call, const ErrorBound& bound) {
    if (builtInName(call) == "sincos") {
      Value* cosine = noise_.CreateLoad(call.getType(), call.getArgOperand(1));
      noise_.CreateStore(noise_.shake(cosine, bound.ulps, bound.absolute), call.getArgOperand(1));
    }
    Value* result = noise_.shake(&call, bound.ulps, bound.absolute);
    if (!full_ || !bound.isOpen)
      return result;
    // The specification allows `mix` an absolute error of 1e-3.
    Value* wild = builtInName(call) == "mix"
                      ? noise_.shake(&call, 0, 2.5e-4F)
                      : noise_.move(&call, noise_.CreateFAdd(noise_.magnitude(&call), constant(&call, 1)));
    return noise_.CreateSelect(noise_.isOn(Disturbance::Wild), wild, result);
  }

  /// `result`, or else something far from it.
  Value* outsideDomain(const CallInst& call, Domain domain, Value* result) {
    Value* isOutside = noise_.getFalse();
    for (Value* operand : make_filter_range(call.args(), isFloat)) {
      const int mostExponent = APFloat::semanticsMaxExponent(operand->getType()->getScalarType()->getFltSemantics());
      const double most = domain == Domain::Numbers ? HUGE_VAL : std::ldexp(1.0, mostExponent / 2 - 1);
      Value* exceeds = noise_.CreateFCmpUGT(noise_.magnitude(operand), constant(operand, most));
      isOutside =
          noise_.CreateOr(isOutside, exceeds->getType()->isVectorTy() ? noise_.CreateOrReduce(exceeds) : exceeds);
    }
    Value* isFinite = noise_.CreateFCmpOLT(noise_.magnitude(result), constant(result, HUGE_VAL));
    Value* other = noise_.CreateSelect(isFinite, anySign(constant(result, HUGE_VAL)), noise_.random(result));
    return noise_.CreateSelect(isOutside, other, result);
  }

  Value* product(Value* a, Value* b) {
    Value* rounded = noise_.CreateFMul(a, b);
    if (math_.unsafe)
      return noise_.shake(rounded, 1);
    Value* lost = noise_.CreateIntrinsic(Intrinsic::fma, a->getType(), {a, b, noise_.CreateFNeg(rounded)});
    if (full_) {
      // A fused product does not overflow.
      Value* overflows = noise_.CreateFCmpOEQ(noise_.magnitude(lost), constant(a, HUGE_VAL));
      return when(Disturbance::Snap, overflows, noise_.CreateCopySign(noise_.ulpsOf(rounded, 1), rounded),
                  noise_.CreateSelect(noise_.CreateFCmpONE(lost, constant(a, 0)), noise_.shake(rounded, 1), rounded));
    }
    Value* moved = noise_.CreateIntrinsic(Intrinsic::fma, a->getType(), {lost, noise_.cheapError(a), rounded});
    return noise_.CreateSelect(isNan(lost), rounded, moved);
  }

  /// `result` is the sum or the difference of `a` and `b`. Halves may be computed as floats, and rounded only later.
  Value* sum(Value* result, Value* a, Value* b) {
    if (math_.unsafe || result->getType()->getScalarType()->isHalfTy())
      result = noise_.move(result, noise_.CreateFAdd(noise_.ulpsOf(a, 0.5), noise_.ulpsOf(b, 0.5)));
    return full_ ? when(Disturbance::Snap, isNegligible(result, a), constant(a, 0), result) : result;
  }

  Value* isNegligible(Value* difference, Value* beside) {
    Value* bound = noise_.CreateFMul(noise_.ulpsOf(beside, snapUlps), noise_.spread(noise_.amplitude, beside));
    return noise_.CreateFCmpOLT(noise_.magnitude(difference), bound);
  }

  Value* equality(FCmpInst& test) {
    Value* isNear = isNegligible(noise_.CreateFSub(test.getOperand(0), test.getOperand(1)), test.getOperand(0));
    const bool asksEqual = test.getPredicate() == CmpInst::FCMP_OEQ || test.getPredicate() == CmpInst::FCMP_UEQ;
    return when(Disturbance::Snap, isNear, ConstantInt::getBool(test.getType(), asksEqual), &test);
  }

  /// The device chooses FP_ILOGB0 and FP_ILOGBNAN, and all but the low 7 bits of the quotient of `remquo`.
  Value* integerResult(CallInst& call, StringRef name) {
    if (name == "ilogb") {
      Value* size = noise_.CreateBinaryIntrinsic(Intrinsic::abs, &call, noise_.getFalse());
      Value* isSpecial = noise_.CreateICmpUGE(size, ConstantInt::get(call.getType(), INT32_MAX));
      return noise_.CreateSelect(isSpecial, noise_.hash(&call), &call);
    }
    Value* quotient = noise_.CreateLoad(call.getType()->getWithNewType(noise_.getInt32Ty()), call.getArgOperand(2));
    noise_.CreateStore(noise_.CreateXor(quotient, noise_.CreateAnd(noise_.hash(quotient), 0x7FFFFF80)),
                       call.getArgOperand(2));
    return &call;
  }

  Value* resultOf(Instruction& instruction, StringRef name) {
    const auto operand = [&](unsigned index) { return instruction.getOperand(index); };
    if (name == "fmuladd" || name == "mad") {
      Value* term = product(operand(0), operand(1));
      return sum(noise_.CreateFAdd(term, operand(2)), term, operand(2));
    }
    if (name == "read_imagef" || name == "read_imageh")
      return disturbTexel(noise_, cast<CallInst>(instruction));
    if (full_ && (name == "ilogb" || name == "remquo"))
      return integerResult(cast<CallInst>(instruction), name);
    switch (instruction.getOpcode()) {
    case Instruction::FMul: return product(operand(0), operand(1));
    case Instruction::FAdd:
    case Instruction::FSub: return sum(&instruction, operand(0), operand(1));
    case Instruction::FDiv:
      if (instruction.getType()->getScalarType()->isDoubleTy() && !math_.unsafe)
        return &instruction;
      return noise_.shake(&instruction, divisionUlps(math_.unsafe));
    case Instruction::FCmp:
      return full_ && cast<FCmpInst>(instruction).isEquality() ? equality(cast<FCmpInst>(instruction)) : &instruction;
    default: return &instruction;
    }
  }

  Noise& noise_;
  MathPermissions math_;
  bool full_;
};

} // namespace

void disturb(Function& kernel, MathPermissions math, bool full) {
  SmallVector<Instruction*> original;
  for (Instruction& instruction : instructions(kernel))
    if (!instruction.isTerminator() && !isa<PHINode, AllocaInst>(instruction))
      original.push_back(&instruction);

  Noise noise(kernel);
  const Pauses pauses(kernel, noise);
  Disturber disturber(noise, math, full);
  for (Instruction* instruction : original) {
    noise.amplitude = pauses.amplitudeAt(*instruction);
    disturber.visit(*instruction);
  }
  pauses.endRunaways();
}

} // namespace clarify::compiler

#include "compiler/checks/record_failure.hpp"
#include "compiler/jit/target.hpp"
#include "compiler/primitives.hpp"
#include "compiler/vectorize/lookup.hpp"
#include "compiler/vectorize/widen.hpp"

using namespace llvm;

namespace clarify::compiler {
namespace {

void defineBases(GangBuilder& gang, CallInst& call, function_ref<Value*(unsigned row)> base) {
  Wide wide;
  for (unsigned row = 0; row < gang.rowsOf(&call); ++row)
    wide.bases.push_back(base(row));
  gang.define(&call, std::move(wide));
}

/// The operands of a Test, in 32 bits where that gives the same answer.
class TestOperands {
public:
  TestOperands(GangBuilder& gang, CallInst& test)
      : gang_(gang), rows_(gang.rowsOf(&test)), value_(test.getArgOperand(1)), limit_(test.getArgOperand(2)) {
    // No limit is above 2^31, so an index with its top bit set fails however it was extended.
    if (isa<SExtInst, ZExtInst>(value_) && cast<CastInst>(value_)->getSrcTy()->isIntegerTy(32) &&
        gang.kernel.launch.smallMemory) {
      extension_ = cast<CastInst>(value_);
      value_ = extension_->getOperand(0);
    }
  }

  /// For each row of the Test.
  Values passed() {
    Values rows;
    for (unsigned row = 0; row < rows_; ++row)
      rows.push_back(passes(row));
    return rows;
  }

  Mask failing(const Mask& mask, const Values& passed) {
    Mask failed;
    for (unsigned row = 0; row < gang_.rows; ++row)
      failed.rows.push_back(gang_.both(mask.rows[row], gang_.CreateNot(passed[row % rows_])));
    return failed;
  }

  Value* passes(unsigned row) {
    Value* value = gang_.natural(value_, row);
    Value* limit = limitOf(row);
    return value->getType() == limit->getType() ? gang_.CreateICmpULT(value, limit)
                                                : gang_.CreateICmpULT(gang_.splat(value), gang_.splat(limit));
  }

  /// If the value is strided: a scalar that says that the whole row passes, idle lanes too. Else null.
  Value* rowPasses(unsigned row) {
    const Shape shape = gang_.shapes.of(value_);
    if (shape.kind != Shape::Kind::Strided || !gang_.shapes.of(limit_).isRowUniform() || !isInt<24>(shape.stride))
      return nullptr;
    if (shape.stride == 0)
      return passes(row);
    Value* span = ConstantInt::get(value_->getType(), std::abs(shape.stride) * (gang_.lanes - 1));
    Value* lowest = shape.stride > 0 ? gang_.base(value_, row) : gang_.CreateSub(gang_.base(value_, row), span);
    return gang_.CreateICmpULT(lowest, gang_.CreateBinaryIntrinsic(Intrinsic::usub_sat, limitOf(row), span));
  }

  Value* valueInLane(Value* lane) {
    Value* value = gang_.inLane(value_, lane);
    return extension_ ? gang_.CreateCast(extension_->getOpcode(), value, gang_.getInt64Ty()) : value;
  }

private:
  Value* limitOf(unsigned row) {
    Value* limit = gang_.natural(limit_, row);
    return gang_.CreateTrunc(limit, limit->getType()->getWithNewType(value_->getType()));
  }

  GangBuilder& gang_;
  unsigned rows_;
  Value* value_;
  Value* limit_;
  CastInst* extension_ = nullptr;
};

void widenTest(GangBuilder& gang, CallInst& test, const Mask& mask) {
  TestOperands operands(gang, test);
  const unsigned rows = gang.rowsOf(&test);
  const bool isScalar = gang.shapes.of(&test).isRowUniform();
  const auto fast = [&] { return Values(rows, isScalar ? gang.getTrue() : gang.splat(gang.getTrue())); };
  const auto slow = [&] {
    Values passed = operands.passed();
    Value* failed = gang.CreateFreeze(gang.bits(operands.failing(mask, passed)));
    Value* lane = gang.firstLane(failed);
    Value* value = operands.valueInLane(lane);
    recordFailure(gang, constantOperand(test, 0), failed, value, gang.inLane(test.getArgOperand(3), lane));
    for (Value*& row : passed)
      row = isScalar ? row : gang.splat(row);
    return passed;
  };
  Value* allPass = gang.path == GangBuilder::Path::Fast ? gang.getTrue() : gang.surelyHolds(&test, mask);
  Values passed = gang.choose(allPass, GangBuilder::Odds::Certain, fast, slow);
  gang.define(&test, isScalar ? Wide{.bases = std::move(passed)} : Wide{.vectors = std::move(passed)});
}

void widenBarrier(GangBuilder& gang, CallInst& barrier, const Mask& mask) {
  Value* agreement = barrier.getArgOperand(1);
  Value* missing = gang.getInt64(0);
  Value* first = gang.getInt64(0);
  if (gang.kernel.checks(Check::BarrierDivergence)) {
    first = gang.inLane(agreement, gang.firstLane(gang.bits(mask)));
    Mask agreeing = mask;
    for (unsigned row = 0; row < gang.rows && !gang.shapes.of(agreement).isUniform(); ++row)
      agreeing.rows[row] = gang.both(mask.rows[row], gang.CreateICmpEQ(gang.vector(agreement, row), gang.splat(first)));
    if (agreeing != gang.entryMask)
      missing = gang.CreateAnd(gang.bits(gang.entryMask), gang.CreateNot(gang.bits(agreeing)));
  }
  callPrimitive(gang, Primitive::GangBarrier, gang.getVoidTy(), {barrier.getArgOperand(0), first, missing});
}

void widenShuffle(GangBuilder& gang, CallInst& shuffle) {
  Value* value = shuffle.getArgOperand(0);
  Value* source = shuffle.getArgOperand(1);
  if (gang.shapes.of(source).isUniform()) {
    Value* lane =
        gang.CreateZExt(gang.CreateAnd(gang.base(source, 0), gang.kernel.launch.subGroupSize - 1), gang.getInt64Ty());
    return gang.define(&shuffle, {.bases = {gang.CreateFreeze(gang.inLane(value, lane))}});
  }
  Values rows;
  for (unsigned row = 0; row < gang.rows; ++row)
    rows.push_back(gang.CreateFreeze(gang.vector(value, row)));
  Values results;
  for (unsigned row = 0; row < gang.rows; ++row)
    results.push_back(permuteLanes(
        gang, rows, gang.CreateAnd(gang.CreateFreeze(gang.vector(source, row)), gang.kernel.launch.subGroupSize - 1)));
  gang.define(&shuffle, {.vectors = std::move(results)});
}

} // namespace

Value* predictTest(GangBuilder& gang, CallInst& test, const Mask& mask) {
  TestOperands operands(gang, test);
  Value* allPass = operands.rowPasses(0);
  for (unsigned row = 1; allPass && row < gang.rowsOf(&test); ++row)
    allPass = gang.CreateAnd(allPass, operands.rowPasses(row));
  allPass = gang.CreateFreeze(allPass ? allPass : gang.CreateNot(gang.any(operands.failing(mask, operands.passed()))));
  gang.defineSureSign(&test, allPass);
  return allPass;
}

Value* firstItem(GangBuilder& gang, unsigned dimension, unsigned row) {
  const GangShape shape = gang.kernel.code.tiling.gang;
  Value* first = gang.input(Input::FirstItem, dimension);
  if (dimension != shape.rowDimension || row == 0)
    return first;
  return gang.CreateAdd(first, ConstantInt::get(first->getType(), row * shape.rowStep()), "", true, true);
}

void widenPrimitive(GangBuilder& gang, CallInst& call, const Mask& mask) {
  switch (primitiveOf(&call)) {
  case Primitive::Item:
    return defineBases(gang, call, [&](unsigned row) { return firstItem(gang, constantOperand(call, 0), row); });
  case Primitive::Lane: return defineBases(gang, call, [&](unsigned) { return gang.getInt64(0); });
  case Primitive::Row: return defineBases(gang, call, [&](unsigned row) { return gang.getInt64(row); });
  case Primitive::Test: return widenTest(gang, call, mask);
  case Primitive::Barrier: return widenBarrier(gang, call, mask);
  case Primitive::Shuffle: return widenShuffle(gang, call);
  case Primitive::Ballot: {
    Value* bits = gang.bits(gang.where(mask, call.getArgOperand(0)));
    return gang.define(&call, {.bases = {gang.CreateFreeze(bits)}});
  }
  // The lanes of a sub-group are in step already, and each access applies its own guard.
  default: return;
  }
}

} // namespace clarify::compiler

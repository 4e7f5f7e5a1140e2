#include "compiler/checks/arithmetic.hpp"

#include "compiler/checks/launch_ranges.hpp"
#include "compiler/checks/operand_test.hpp"
#include "compiler/checks/source_notes.hpp"

#include <llvm/ADT/StringSwitch.h>

#include <cmath>

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();

bool isSigned(StringRef typeName) { return !typeName.starts_with("u"); }

void checkOverflow(Kernel& kernel, LaunchRanges& ranges, const Note& note) {
  const auto [kind, intrinsic] = note.operation == "+" ? std::pair{RangeStep::Kind::Add, Intrinsic::sadd_with_overflow}
                                 : note.operation == "-"
                                     ? std::pair{RangeStep::Kind::Subtract, Intrinsic::ssub_with_overflow}
                                     : std::pair{RangeStep::Kind::Multiply, Intrinsic::smul_with_overflow};
  Value* left = note.operand(0);
  Value* right = note.operand(1);
  const unsigned bits = left->getType()->getScalarSizeInBits();
  if (ranges.demand(ranges.add({kind, RangeStep::exact, ranges.of(left), ranges.of(right)}), minIntN(bits),
                    maxIntN(bits)))
    return;
  IRBuilder<> builder(note.call);
  const auto overflows = [&](Value* a, Value* b) {
    return builder.CreateExtractValue(builder.CreateBinaryIntrinsic(intrinsic, a, b), 1);
  };
  Value* fails = nullptr;
  if (auto* vector = dyn_cast<FixedVectorType>(left->getType())) {
    fails = PoisonValue::get(vector->getWithNewType(builder.getInt1Ty()));
    for (unsigned i = 0; i < vector->getNumElements(); ++i)
      fails = builder.CreateInsertElement(
          fails, overflows(builder.CreateExtractElement(left, i), builder.CreateExtractElement(right, i)), i);
  } else {
    fails = overflows(left, right);
  }
  failWhere(kernel, note.site(Site::Kind::SignedOverflow), *note.call, fails, {left, right});
}

void checkDivision(Kernel& kernel, LaunchRanges& ranges, const Note& note) {
  Value* dividend = note.operand(0);
  Value* divisor = note.operand(1);
  if (ranges.demand(ranges.of(divisor), 1, largest))
    return;
  IRBuilder<> builder(note.call);
  Type* type = divisor->getType();
  Value* fails = builder.CreateIsNull(divisor);
  if (isSigned(note.type)) {
    Value* lowest = ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
    fails = builder.CreateOr(fails, builder.CreateAnd(builder.CreateICmpEQ(dividend, lowest),
                                                      builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type))));
  }
  failWhere(kernel, note.site(Site::Kind::Division), *note.call, fails, {dividend, divisor});
}

void checkConversion(Kernel& kernel, const Note& note) {
  IRBuilder<> builder(note.call);
  Value* value = note.operand(0);
  if (value->getType()->getScalarType()->isHalfTy())
    value = builder.CreateFPExt(value, value->getType()->getWithNewType(builder.getFloatTy()));
  Type* type = value->getType();
  const int bits =
      StringSwitch<int>(note.operation).EndsWith("char", 8).EndsWith("short", 16).EndsWith("int", 32).Default(64);
  const double end = std::ldexp(1, isSigned(note.operation) ? bits - 1 : bits);
  const double lowest = isSigned(note.operation) ? -end : 0;
  // The fraction is cut off first. Where the type has no room for one, the lowest integer is the lowest value.
  Value* tooLow = lowest == 0 || bits < type->getFPMantissaWidth()
                      ? builder.CreateFCmpOLE(value, ConstantFP::get(type, lowest - 1))
                      : builder.CreateFCmpOLT(value, ConstantFP::get(type, lowest));
  Value* fails = builder.CreateOr(tooLow, builder.CreateFCmpUGE(value, ConstantFP::get(type, end)));
  failWhere(kernel, note.site(Site::Kind::Conversion), *note.call, fails, {note.operand(0)});
}

void checkFactors(Kernel& kernel, LaunchRanges& ranges, const Note& note) {
  constexpr std::int64_t values = 1 << 24;
  const std::int64_t lowest = isSigned(note.type) ? -values / 2 : 0;
  IRBuilder<> builder(note.call);
  Type* type = note.operand(0)->getType();
  Value* fails = ConstantInt::getFalse(type->getWithNewType(builder.getInt1Ty()));
  for (Value* factor : {note.operand(0), note.operand(1)})
    if (!ranges.demand(ranges.of(factor), lowest, lowest + values - 1))
      fails =
          builder.CreateOr(fails, builder.CreateICmpUGE(builder.CreateSub(factor, ConstantInt::getSigned(type, lowest)),
                                                        ConstantInt::get(type, values)));
  failWhere(kernel, note.site(Site::Kind::Domain), *note.call, fails, {note.operand(0), note.operand(1)});
}

void checkLimits(Kernel& kernel, LaunchRanges& ranges, const Note& note) {
  const bool isClamp = note.operation == "clamp";
  Value* low = note.operand(isClamp ? 1 : 0);
  Value* high = note.operand(isClamp ? 2 : 1);
  CmpInst::Predicate misordered = isClamp ? CmpInst::FCMP_OGT : CmpInst::FCMP_OGE;
  if (low->getType()->isIntOrIntVectorTy()) {
    misordered = isSigned(note.type) ? CmpInst::ICMP_SGT : CmpInst::ICMP_UGT;
    const auto width = ranges.add({RangeStep::Kind::Subtract, RangeStep::exact, ranges.of(high), ranges.of(low)});
    if ((isSigned(note.type) || ranges.demand(ranges.of(low), 0, largest)) && ranges.demand(width, 0, largest))
      return;
  }
  failWhere(kernel, note.site(Site::Kind::Domain), *note.call, IRBuilder<>(note.call).CreateCmp(misordered, low, high),
            {low, high});
}

} // namespace

void checkArithmetic(Kernel& kernel) {
  Function& function = *kernel.function;
  LaunchRanges ranges(kernel);
  takeNotes(function, Note::Kind::SignedOperation, [&](const Note& note) { checkOverflow(kernel, ranges, note); });
  takeNotes(function, Note::Kind::Division, [&](const Note& note) { checkDivision(kernel, ranges, note); });
  takeNotes(function, Note::Kind::Conversion, [&](const Note& note) { checkConversion(kernel, note); });
  takeNotes(function, Note::Kind::Domain, [&](const Note& note) {
    note.operation.ends_with("24") ? checkFactors(kernel, ranges, note) : checkLimits(kernel, ranges, note);
  });
}

} // namespace clarify::compiler

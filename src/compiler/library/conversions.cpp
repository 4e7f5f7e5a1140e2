/// `convert_<type>[_sat][_<rounding>]`, without changing the processor's rounding mode.
#include "compiler/library/expansions.hpp"

#include <llvm/ADT/APSInt.h>

namespace clarify::compiler {
namespace {

using llvm::APFloat;
using llvm::APSInt;
using llvm::ConstantFP;
using llvm::ConstantInt;
using llvm::RoundingMode;
using llvm::Type;
using llvm::Value;
using Builder = llvm::IRBuilder<>;

struct IntegerType {
  Type* type;
  bool isSigned;

  APSInt min() const { return APSInt::getMinValue(type->getScalarSizeInBits(), !isSigned); }
  APSInt max() const { return APSInt::getMaxValue(type->getScalarSizeInBits(), !isSigned); }
};

Type* bitsOf(Type* type) {
  return type->getWithNewType(Type::getIntNTy(type->getContext(), type->getScalarSizeInBits()));
}

Value* halfAsFloat(Builder& builder, Value* value) {
  Type* type = value->getType();
  return type->getScalarType()->isHalfTy() ? builder.CreateFPExt(value, type->getWithNewType(builder.getFloatTy()))
                                           : value;
}

/// The value of a floating-point type that is closest to `limit` without passing it.
llvm::Constant* floatWithin(Type* type, const APSInt& limit) {
  APFloat value(type->getScalarType()->getFltSemantics());
  value.convertFromAPInt(limit, limit.isSigned(), RoundingMode::TowardZero);
  return ConstantFP::get(type, value);
}

/// Steps `nearest` to its neighbour where it lies on the wrong side of the exact value. Neighbours differ by one in
/// their bits, from zero to infinity.
Value* redirect(Builder& builder, Value* nearest, Value* isAbove, Value* isBelow, RoundingMode mode) {
  Type* bitsType = bitsOf(nearest->getType());
  Value* bits = builder.CreateBitCast(nearest, bitsType);
  Value* isNegative = builder.CreateIsNeg(bits);
  Value* downwards =
      builder.CreateSelect(isNegative, ConstantInt::get(bitsType, 1), ConstantInt::getSigned(bitsType, -1));
  Value* zero = ConstantInt::get(bitsType, 0);

  Value* step = nullptr;
  if (mode == RoundingMode::TowardNegative)
    step = builder.CreateSelect(isAbove, downwards, zero);
  else if (mode == RoundingMode::TowardPositive)
    step = builder.CreateSelect(isBelow, builder.CreateNeg(downwards), zero);
  else
    step = builder.CreateSExt(builder.CreateSelect(isNegative, isBelow, isAbove), bitsType);
  return builder.CreateBitCast(builder.CreateAdd(bits, step), nearest->getType());
}

/// A `float` that rounds to the same `half` as the double `value` does: truncated, and made odd if that lost anything.
Value* roundToOddFloat(Builder& builder, Value* value) {
  Type* floatType = value->getType()->getWithNewType(builder.getFloatTy());
  Value* truncated = convertFloat(builder, value, floatType, RoundingMode::TowardZero);
  Value* isInexact = builder.CreateFCmpONE(builder.CreateFPExt(truncated, value->getType()), value);
  Value* bits = builder.CreateBitCast(truncated, bitsOf(floatType));
  return builder.CreateBitCast(builder.CreateOr(bits, builder.CreateZExt(isInexact, bits->getType())), floatType);
}

Value* truncateToInteger(Builder& builder, Value* value, IntegerType to) {
  return to.isSigned ? builder.CreateFPToSI(value, to.type) : builder.CreateFPToUI(value, to.type);
}

/// Not llvm.fptosi.sat, whose vector forms x86 does one element at a time.
Value* saturateToInteger(Builder& builder, Value* value, IntegerType to) {
  Type* type = value->getType();
  Value* low = floatWithin(type, to.min());
  Value* high = floatWithin(type, to.max());
  Value* clamped = builder.CreateSelect(builder.CreateFCmpOGT(value, low), value, low);
  clamped = builder.CreateSelect(builder.CreateFCmpOLT(clamped, high), clamped, high);
  Value* result = truncateToInteger(builder, clamped, to);
  if (auto* conversion = llvm::dyn_cast<llvm::Instruction>(result))
    conversion->setNoSanitizeMetadata();
  if (to.max().getActiveBits() > static_cast<unsigned>(type->getFPMantissaWidth()))
    result = builder.CreateSelect(builder.CreateFCmpOGT(value, high), ConstantInt::get(to.type, to.max()), result);
  if (to.isSigned)
    result = builder.CreateSelect(builder.CreateFCmpUNO(value, value), ConstantInt::get(to.type, 0), result);
  return result;
}

Value* floatToInteger(Builder& builder, Value* value, IntegerType to, RoundingMode mode, bool saturate) {
  value = halfAsFloat(builder, value);
  if (mode == RoundingMode::NearestTiesToEven)
    value = builder.CreateUnaryIntrinsic(llvm::Intrinsic::rint, value);
  else if (mode == RoundingMode::TowardPositive)
    value = builder.CreateUnaryIntrinsic(llvm::Intrinsic::ceil, value);
  else if (mode == RoundingMode::TowardNegative)
    value = builder.CreateUnaryIntrinsic(llvm::Intrinsic::floor, value);
  return saturate ? saturateToInteger(builder, value, to) : truncateToInteger(builder, value, to);
}

Value* integerToFloat(Builder& builder, Value* value, IntegerType from, Type* type, RoundingMode mode) {
  // A float is exact for every integer within half's range.
  if (type->getScalarType()->isHalfTy()) {
    Value* wide = integerToFloat(builder, value, from, type->getWithNewType(builder.getFloatTy()),
                                 RoundingMode::NearestTiesToEven);
    return convertFloat(builder, wide, type, mode);
  }
  Value* nearest = from.isSigned ? builder.CreateSIToFP(value, type) : builder.CreateUIToFP(value, type);
  if (mode == RoundingMode::NearestTiesToEven ||
      from.type->getScalarSizeInBits() <= static_cast<unsigned>(type->getFPMantissaWidth()))
    return nearest;

  Value* back = saturateToInteger(builder, nearest, from);
  Value* isBeyondRange = builder.CreateFCmpOGT(nearest, floatWithin(type, from.max()));
  const auto less = from.isSigned ? llvm::CmpInst::ICMP_SLT : llvm::CmpInst::ICMP_ULT;
  return redirect(builder, nearest, builder.CreateOr(isBeyondRange, builder.CreateICmp(less, value, back)),
                  builder.CreateICmp(less, back, value), mode);
}

Value* integerToInteger(Builder& builder, Value* value, IntegerType from, IntegerType to, bool saturate) {
  const auto limit = [&](const APSInt& bound) {
    return ConstantInt::get(from.type, bound.extOrTrunc(from.type->getScalarSizeInBits()));
  };
  if (saturate && APSInt::compareValues(from.min(), to.min()) < 0)
    value = builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, value, limit(to.min()));
  if (saturate && APSInt::compareValues(from.max(), to.max()) > 0)
    value = builder.CreateBinaryIntrinsic(from.isSigned ? llvm::Intrinsic::smin : llvm::Intrinsic::umin, value,
                                          limit(to.max()));
  return builder.CreateIntCast(value, to.type, from.isSigned);
}

Value* expandConversion(BuiltInCall& call) {
  const llvm::StringRef name = call.signature.name;
  Value* value = call.argument(0);
  const IntegerType from{value->getType(), call.signature.parameters[0].isSigned()};
  const IntegerType to{call.resultType(), !name.starts_with("convert_u")};
  const bool saturate = name.contains("_sat");

  if (to.type->isFPOrFPVectorTy()) {
    const RoundingMode mode = roundingOf(name, RoundingMode::NearestTiesToEven);
    return from.type->isFPOrFPVectorTy() ? convertFloat(call.builder, value, to.type, mode)
                                         : integerToFloat(call.builder, value, from, to.type, mode);
  }
  return from.type->isFPOrFPVectorTy()
             ? floatToInteger(call.builder, value, to, roundingOf(name, RoundingMode::TowardZero), saturate)
             : integerToInteger(call.builder, value, from, to, saturate);
}

} // namespace

RoundingMode roundingOf(llvm::StringRef name, RoundingMode otherwise) {
  if (name.ends_with("_rte"))
    return RoundingMode::NearestTiesToEven;
  if (name.ends_with("_rtz"))
    return RoundingMode::TowardZero;
  if (name.ends_with("_rtp"))
    return RoundingMode::TowardPositive;
  return name.ends_with("_rtn") ? RoundingMode::TowardNegative : otherwise;
}

Value* convertFloat(Builder& builder, Value* value, Type* type, RoundingMode mode) {
  if (type->getScalarSizeInBits() >= value->getType()->getScalarSizeInBits())
    return builder.CreateFPExt(value, type);
  // Processors convert to half only from float.
  if (type->getScalarType()->isHalfTy() && value->getType()->getScalarType()->isDoubleTy())
    value = roundToOddFloat(builder, value);

  Value* nearest = builder.CreateFPTrunc(value, type);
  if (mode == RoundingMode::NearestTiesToEven)
    return nearest;
  Value* back = builder.CreateFPExt(nearest, value->getType());
  return redirect(builder, nearest, builder.CreateFCmpOGT(back, value), builder.CreateFCmpOLT(back, value), mode);
}

Expansion findConversion(llvm::StringRef name) { return name.starts_with("convert_") ? expandConversion : nullptr; }

} // namespace clarify::compiler

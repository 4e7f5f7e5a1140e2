#include "compiler/probes/noise.hpp"

#include "compiler/kernel.hpp"

#include <llvm/Support/xxhash.h>

#include <cmath>

using namespace llvm;

namespace clarify::compiler {

Noise::Noise(Function& kernel) : IRBuilder<>(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()) {
  const auto load = [&](Type* type, std::size_t offsetBytes) {
    return CreateLoad(type, fieldAddress(*this, kernel.getArg(kernel.arg_size() - 1), offsetBytes));
  };
  amplitude = load(getFloatTy(), offsetof(Disturbance, amplitude));
  seed_ = CreateOr(load(getInt32Ty(), offsetof(Disturbance, seed)), 1);
  modes_ = load(getInt32Ty(), offsetof(Disturbance, modes));
  valueMask_ = CreateSExt(CreateNot(isOn(Disturbance::Biased)), getInt32Ty());
  for (Value*& each : cheapRandoms_)
    each = random(ConstantFP::get(getFloatTy(), 1));
}

Value* Noise::isOn(Disturbance::Mode mode) { return CreateIsNotNull(CreateAnd(modes_, mode)); }

Value* Noise::spread(Value* scalar, Value* like) {
  if (scalar->getType()->isFloatingPointTy())
    scalar = CreateFPCast(scalar, like->getType()->getScalarType());
  const auto* vector = dyn_cast<FixedVectorType>(like->getType());
  return vector ? CreateVectorSplat(vector->getNumElements(), scalar) : scalar;
}

Value* Noise::hash(Value* value) {
  Type* type = value->getType();
  Value* bits = CreateBitCast(value, type->getWithNewType(getIntNTy(type->getScalarSizeInBits())));
  if (type->getScalarSizeInBits() > 32)
    bits = CreateXor(bits, CreateLShr(bits, 32));
  bits = CreateAnd(CreateZExtOrTrunc(bits, type->getWithNewType(getInt32Ty())), spread(valueMask_, value));
  ++places_;
  const auto place = static_cast<std::uint32_t>(xxh3_64bits(std::to_string(places_)));
  return CreateMul(CreateXor(bits, place), spread(seed_, value));
}

Value* Noise::random(Value* value) {
  Type* floats = value->getType()->getWithNewType(getFloatTy());
  return CreateFPCast(CreateFMul(CreateSIToFP(hash(value), floats), ConstantFP::get(floats, 0x1p-31)),
                      value->getType());
}

Value* Noise::cheapError(Value* like) {
  return spread(CreateFMul(cheapRandoms_[++places_ % cheapRandoms_.size()], amplitude), like);
}

Value* Noise::ulpsOf(Value* value, float ulps) {
  Type* type = value->getType();
  const fltSemantics& format = type->getScalarType()->getFltSemantics();
  Value* largest = ConstantFP::get(type, APFloat::getLargest(format));
  Value* size = magnitude(value);
  // The coarse bounds count a float's ulps even where a half has fewer.
  const float share = std::min(std::ldexp(ulps, 1 - static_cast<int>(APFloat::semanticsPrecision(format))), 0x1p-7F);
  return CreateFMul(CreateSelect(CreateFCmpOLT(size, largest), size, largest), ConstantFP::get(type, share));
}

Value* Noise::move(Value* value, Value* bound) {
  Value* step = CreateFMul(error(value), bound);
  // Adding zero would lose the sign of a zero.
  return CreateSelect(CreateFCmpONE(step, Constant::getNullValue(step->getType())), CreateFAdd(value, step), value);
}

Value* Noise::shake(Value* value, float ulps, float absolute) {
  Value* bound = ulpsOf(value, ulps);
  return move(value, absolute == 0 ? bound : CreateFAdd(bound, ConstantFP::get(value->getType(), absolute)));
}

} // namespace clarify::compiler

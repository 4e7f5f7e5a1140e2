#include "compiler/checks/concurrency/value_hash.hpp"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace clarify::compiler {

Value* mixIntoHash(IRBuilderBase& builder, Value* hash, Value* value) {
  Type* type = value->getType();
  if (auto* vector = dyn_cast<FixedVectorType>(type)) {
    // The fourth component of a vector of three is undefined.
    for (unsigned i = 0; i < vector->getNumElements(); ++i)
      if (!isa_and_nonnull<UndefValue>(findScalarElement(value, i)))
        hash = mixIntoHash(builder, hash, builder.CreateExtractElement(value, i));
    return hash;
  }
  if (type->isAggregateType()) {
    const unsigned count = type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
    for (unsigned i = 0; i < count; ++i)
      hash = mixIntoHash(builder, hash, builder.CreateExtractValue(value, i));
    return hash;
  }
  const unsigned bits = builder.GetInsertBlock()->getDataLayout().getTypeSizeInBits(type);
  Value* integer = builder.CreateFreeze(builder.CreateBitOrPointerCast(value, builder.getIntNTy(bits)));
  for (unsigned low = 0; low < bits; low += 32) {
    Value* part = builder.CreateZExtOrTrunc(low ? builder.CreateLShr(integer, low) : integer, builder.getInt32Ty());
    hash = builder.CreateMul(builder.CreateAdd(hash, part), builder.getInt32(0x9e3779b1));
  }
  return hash;
}

} // namespace clarify::compiler

/// `vloadn`, `vstoren` and their `half` forms. Each is one access of exactly the elements that it names.
#include "compiler/library/expansions.hpp"

namespace clarify::compiler {
namespace {

using llvm::Type;
using llvm::Value;

struct Access {
  Type* type;
  Value* address;
  llvm::Align alignment;
};

/// The access for a value of `valueType`. The last two arguments are the offset and the pointer.
Access describeAccess(BuiltInCall& call, Type* valueType) {
  const llvm::StringRef name = call.signature.name;
  llvm::IRBuilder<>& builder = call.builder;
  Type* element = name.contains("_half") ? builder.getHalfTy() : valueType->getScalarType();
  const unsigned width = widthOf(valueType);
  const bool isAligned = name.contains("a_half");
  const unsigned stride = isAligned ? llvm::PowerOf2Ceil(width) : width;

  const unsigned last = call.instruction.arg_size() - 1;
  Value* index = builder.CreateMul(call.argument(last - 1), builder.getInt64(stride));
  return {withWidth(element, width), builder.CreateGEP(element, call.argument(last), index),
          llvm::Align(element->getScalarSizeInBits() / 8 * (isAligned ? stride : 1))};
}

Value* expandLoad(BuiltInCall& call) {
  const Access access = describeAccess(call, call.resultType());
  Value* value = call.builder.CreateAlignedLoad(access.type, access.address, access.alignment);
  return access.type == call.resultType() ? value : call.builder.CreateFPExt(value, call.resultType());
}

Value* expandStore(BuiltInCall& call) {
  Value* value = call.argument(0);
  const Access access = describeAccess(call, value->getType());
  if (access.type != value->getType())
    value = convertFloat(call.builder, value, access.type,
                         roundingOf(call.signature.name, llvm::RoundingMode::NearestTiesToEven));
  return call.builder.CreateAlignedStore(value, access.address, access.alignment);
}

} // namespace

Expansion findVectorAccess(llvm::StringRef name) {
  if (name.starts_with("vload"))
    return expandLoad;
  if (name.starts_with("vstore"))
    return expandStore;
  if (name == "prefetch")
    return [](BuiltInCall&) -> Value* { return nullptr; };
  return nullptr;
}

} // namespace clarify::compiler

#include "compiler/library/overload_call.hpp"

namespace clarify::compiler {
namespace {

using llvm::Value;

bool hasSecondResult(llvm::StringRef name) {
  return llvm::is_contained({"fract", "frexp", "lgamma_r", "modf", "remquo", "sincos"}, name);
}

/// These give 1 for a true scalar and -1 for a true component.
bool isRelational(llvm::StringRef name) { return name.starts_with("is") || name == "signbit"; }

Value* adapt(llvm::IRBuilder<>& builder, Value* value, llvm::Type* type) {
  if (type->isFPOrFPVectorTy())
    return builder.CreateFPCast(value, type);
  return type->isPointerTy() ? builder.CreateAddrSpaceCast(value, type) : value;
}

/// A result that is put together from `parts` calls.
class Assembly {
public:
  Assembly(llvm::IRBuilder<>& builder, llvm::Type* type, unsigned parts)
      : builder_(builder), partType_(parts == 1 ? type : type->getScalarType()),
        value_(parts == 1 ? nullptr : llvm::PoisonValue::get(type)) {}

  void set(unsigned part, Value* value) {
    value = adapt(builder_, value, partType_);
    value_ = value_ ? builder_.CreateInsertElement(value_, value, part) : value;
  }

  Value* value() const { return value_; }

private:
  llvm::IRBuilder<>& builder_;
  llvm::Type* partType_;
  Value* value_;
};

} // namespace

Value* callOverload(BuiltInCall& call, llvm::FunctionCallee overload, const Signature& signature) {
  llvm::IRBuilder<>& builder = call.builder;
  llvm::FunctionType* type = overload.getFunctionType();
  const unsigned parts = widthOf(call.resultType()) / widthOf(type->getReturnType());

  const unsigned inputs = type->getNumParams() - (hasSecondResult(signature.name) ? 1 : 0);
  llvm::AllocaInst* slot = nullptr;
  std::optional<Assembly> second;
  if (inputs < type->getNumParams()) {
    const bool isInteger = signature.parameters.back().element == "int";
    slot = call.temporary(isInteger ? builder.getInt32Ty() : type->getReturnType());
    second.emplace(builder, isInteger ? withWidth(builder.getInt32Ty(), parts) : call.resultType(), parts);
  }

  Assembly result(builder, call.resultType(), parts);
  for (unsigned part = 0; part < parts; ++part) {
    llvm::SmallVector<Value*, 4> arguments;
    for (unsigned i = 0; i < inputs; ++i) {
      Value* argument = call.argument(i);
      if (parts > 1 && argument->getType()->isVectorTy())
        argument = builder.CreateExtractElement(argument, part);
      arguments.push_back(adapt(builder, argument, type->getParamType(i)));
    }
    if (slot)
      arguments.push_back(slot);

    Value* value = builder.CreateCall(overload, arguments);
    if (parts > 1 && isRelational(signature.name))
      value = builder.CreateSExt(builder.CreateIsNotNull(value), call.resultType()->getScalarType());
    result.set(part, value);
    if (slot)
      second->set(part, builder.CreateLoad(slot->getAllocatedType(), slot));
  }
  if (slot)
    builder.CreateStore(second->value(), call.argument(inputs));
  return result.value();
}

} // namespace clarify::compiler

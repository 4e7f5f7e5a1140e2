#include "compiler/library/opaque_types.hpp"

#include "compiler/module.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace clarify::compiler {
namespace {

using llvm::dyn_cast;
using llvm::Type;

/// The language keeps opaque types out of structs.
class Representations final : public llvm::ValueMapTypeRemapper {
public:
  Type* remapType(Type* type) override {
    llvm::LLVMContext& context = type->getContext();
    if (const auto* opaque = dyn_cast<llvm::TargetExtType>(type)) {
      if (opaque->getName().ends_with("Image"))
        return llvm::PointerType::get(context, static_cast<unsigned>(AddressSpace::Constant));
      return Type::getIntNTy(context, opaque->getName() == "spirv.Sampler" ? 32 : 64);
    }
    if (const auto* array = dyn_cast<llvm::ArrayType>(type))
      return llvm::ArrayType::get(remapType(array->getElementType()), array->getNumElements());
    if (const auto* function = dyn_cast<llvm::FunctionType>(type)) {
      const auto parameters = llvm::map_to_vector(function->params(), [&](Type* each) { return remapType(each); });
      return llvm::FunctionType::get(remapType(function->getReturnType()), parameters, function->isVarArg());
    }
    return type;
  }

  bool changes(Type* type) { return remapType(type) != type; }

  bool changesBodyOf(const llvm::Function& function) {
    return llvm::any_of(llvm::instructions(function), [&](const llvm::Instruction& instruction) {
      if (const auto* variable = dyn_cast<llvm::AllocaInst>(&instruction))
        return changes(variable->getAllocatedType());
      if (const auto* call = dyn_cast<llvm::CallInst>(&instruction))
        return changes(call->getFunctionType());
      return changes(instruction.getType());
    });
  }
};

/// Moves a function's body into a new function of `type`. The arguments keep their old types for now.
llvm::Function* retype(llvm::Function& function, llvm::FunctionType* type) {
  llvm::Function* replacement = llvm::Function::Create(type, function.getLinkage(), "", function.getParent());
  replacement->takeName(&function);
  replacement->copyAttributesFrom(&function);
  replacement->copyMetadata(&function, 0);
  replacement->stealArgumentListFrom(function);
  replacement->splice(replacement->begin(), &function);
  function.replaceAllUsesWith(replacement);
  function.eraseFromParent();
  return replacement;
}

} // namespace

void replaceOpaqueTypes(llvm::Module& module) {
  Representations types;
  for (llvm::Function* function : llvm::to_vector(llvm::make_pointer_range(module))) {
    llvm::FunctionType* type = function->getFunctionType();
    if (types.changes(type))
      function = retype(*function, llvm::cast<llvm::FunctionType>(types.remapType(type)));
    else if (!types.changesBodyOf(*function))
      continue;
    llvm::ValueToValueMapTy unchanged;
    llvm::RemapFunction(*function, unchanged, llvm::RF_IgnoreMissingLocals | llvm::RF_NoModuleLevelChanges, &types);
  }
}

} // namespace clarify::compiler

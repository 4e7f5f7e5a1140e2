#include "compiler/frontend/program_data.hpp"

#include "compiler/library/library.hpp"

#include <llvm/IR/IRBuilder.h>

namespace clarify::compiler {
namespace {

void storeConstant(llvm::IRBuilder<>& builder, llvm::Constant& value, llvm::Value* address) {
  llvm::Module& code = *builder.GetInsertBlock()->getModule();
  llvm::Type* type = value.getType();
  const std::uint64_t sizeBytes = code.getDataLayout().getTypeAllocSize(type);
  const llvm::Align anywhere(1);

  if (value.isNullValue() || llvm::isa<llvm::UndefValue>(value)) {
    builder.CreateMemSet(address, builder.getInt8(0), sizeBytes, anywhere);
  } else if (!type->isAggregateType()) {
    builder.CreateAlignedStore(&value, address, anywhere);
  } else if (value.needsRelocation()) {
    // Other variables have an address only at run time, so no constant can hold it.
    for (unsigned i = 0; llvm::Constant* element = value.getAggregateElement(i); ++i)
      storeConstant(builder, *element, builder.CreateConstInBoundsGEP2_32(type, address, 0, i));
  } else {
    auto* image =
        new llvm::GlobalVariable(code, type, true, llvm::GlobalValue::PrivateLinkage, &value, "initial", nullptr,
                                 llvm::GlobalValue::NotThreadLocal, static_cast<unsigned>(AddressSpace::Constant));
    builder.CreateMemCpy(address, anywhere, image, anywhere, sizeBytes);
  }
}

} // namespace

std::uint64_t layOutProgramData(llvm::Module& code) {
  std::vector<llvm::GlobalVariable*> variables;
  for (llvm::GlobalVariable& variable : code.globals())
    if (variable.getAddressSpace() == static_cast<unsigned>(AddressSpace::Global) && variable.hasInitializer() &&
        !variable.getName().starts_with("llvm."))
      variables.push_back(&variable);
  if (variables.empty())
    return 0;

  llvm::IRBuilder<> builder(code.getContext());
  llvm::Function* initializer = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                                                       llvm::GlobalValue::ExternalLinkage, initializerKernelName, code);
  builder.SetInsertPoint(llvm::BasicBlock::Create(code.getContext(), "entry", initializer));

  const llvm::DataLayout& layout = code.getDataLayout();
  std::uint64_t endBytes = 0;
  for (llvm::GlobalVariable* variable : variables) {
    const std::uint64_t offsetBytes = llvm::alignTo(endBytes, layout.getPreferredAlign(variable));
    endBytes = offsetBytes + std::max<std::uint64_t>(1, layout.getTypeAllocSize(variable->getValueType()));
    variable->addAttribute(programDataOffsetAttribute, std::to_string(offsetBytes));
    variable->setConstant(false);
    storeConstant(builder, *variable->getInitializer(), variable);
    variable->setInitializer(llvm::Constant::getNullValue(variable->getValueType()));
  }
  builder.CreateRetVoid();
  return endBytes;
}

} // namespace clarify::compiler

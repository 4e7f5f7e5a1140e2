#include "compiler/library/built_ins.hpp"
#include "compiler/library/host_conventions.hpp"
#include "compiler/library/library.hpp"
#include "compiler/library/narrow_components.hpp"
#include "compiler/library/opaque_types.hpp"
#include "compiler/library/reachable.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Target/TargetMachine.h>

namespace clarify::compiler {
namespace {

/// Reads what the kernel reaches, and drops the rest unread.
llvm::Error keepOnlyKernel(llvm::Module& module, llvm::StringRef kernelName) {
  llvm::Function* kernel = module.getFunction(kernelName);
  if (!kernel)
    return llvm::createStringError("the program has no kernel '" + kernelName + "'");
  GlobalSet reached;
  if (llvm::Error error = reachableFrom({kernel}).moveInto(reached))
    return error;

  std::vector<llvm::GlobalValue*> unreached;
  for (llvm::GlobalValue& global : module.global_values()) {
    if (reached.contains(&global))
      continue;
    unreached.push_back(&global);
    if (auto* function = llvm::dyn_cast<llvm::Function>(&global))
      function->deleteBody();
    else
      llvm::cast<llvm::GlobalVariable>(global).setInitializer(nullptr);
    global.setLinkage(llvm::GlobalValue::ExternalLinkage);
  }
  if (llvm::Error error = module.materializeAll())
    return error;
  for (llvm::GlobalValue* global : unreached) {
    global->removeDeadConstantUsers();
    global->eraseFromParent();
  }
  return llvm::Error::success();
}

} // namespace

llvm::Expected<std::unique_ptr<llvm::Module>> extractKernel(const Module& executable, llvm::StringRef kernelName,
                                                            const llvm::TargetMachine& target,
                                                            llvm::LLVMContext& context,
                                                            llvm::function_ref<void(llvm::Module&)> beforeBuiltIns) {
  std::unique_ptr<llvm::Module> module;
  if (llvm::Error error = llvm::getLazyBitcodeModule({executable.bitcode, kernelName}, context).moveInto(module))
    return error;
  if (llvm::Error error = keepOnlyKernel(*module, kernelName))
    return error;

  module->setTargetTriple(target.getTargetTriple());
  module->setDataLayout(target.createDataLayout());
  useHostConventions(*module);
  replaceOpaqueTypes(*module);
  for (llvm::Function& function : *module)
    narrowComponentAccesses(function);
  beforeBuiltIns(*module);
  if (llvm::Error error = linkBuiltIns(*module))
    return error;

  for (llvm::GlobalValue& global : module->global_values())
    if (!global.isDeclaration())
      global.setLinkage(global.getName() == kernelName ? llvm::GlobalValue::ExternalLinkage
                                                       : llvm::GlobalValue::InternalLinkage);
  return module;
}

} // namespace clarify::compiler

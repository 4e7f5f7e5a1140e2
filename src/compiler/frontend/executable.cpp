#include "compiler/frontend/executable.hpp"

#include "compiler/device_limits.hpp"
#include "compiler/frontend/program_data.hpp"
#include "compiler/library/built_ins.hpp"
#include "compiler/library/reachable.hpp"
#include "compiler/library/signature.hpp"

#include <fmt/format.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace clarify::compiler {
namespace {

using llvm::dyn_cast;

/// Of one variable. It becomes part of the code of every kernel that uses it.
constexpr std::uint64_t maxConstantBytes = 256 << 20;

/// Clang makes each kernel a stub that only calls its body. On this device the body can be the kernel.
void removeKernelStubs(llvm::Module& code) {
  for (llvm::Function& body : code) {
    llvm::StringRef name = body.getName();
    if (!name.consume_front("__clang_ocl_kern_imp_"))
      continue;
    const std::string kernelName = name.str();
    if (llvm::Function* stub = code.getFunction(kernelName)) {
      stub->replaceAllUsesWith(&body);
      stub->eraseFromParent();
    }
    body.setName(kernelName);
  }
}

llvm::Error errorAt(const llvm::Instruction& place, const llvm::Twine& message) {
  const llvm::DILocation* location = place.getDebugLoc();
  const std::string where =
      location ? fmt::format("{}:{}:{}: ", location->getFilename().str(), location->getLine(), location->getColumn())
               : "";
  return llvm::createStringError(where + "error: " + message);
}

std::string quoted(const llvm::Value& value) { return "'" + llvm::demangle(value.getName()) + "'"; }

/// A program can declare any name, by an `asm` label if need be. It must not reach an intrinsic whose accesses the
/// checks do not see, nor hand the library an image of its own making.
bool isProvided(const llvm::Function& declaration) {
  if (declaration.isIntrinsic()) {
    const llvm::StringRef name = declaration.getName().split('.').second.split('.').first;
    const bool isPure = declaration.doesNotAccessMemory() && !declaration.getReturnType()->isPointerTy();
    return declaration.getIntrinsicID() != llvm::Intrinsic::not_intrinsic && !declaration.isTargetIntrinsic() &&
           (isPure ||
            llvm::is_contained({"memcpy", "memmove", "memset", "lifetime", "assume", "prefetch", "trap", "ubsantrap"},
                               name));
  }
  const Signature signature = parseSignature(declaration.getName());
  const bool takesImage =
      !signature.parameters.empty() && signature.parameters.front().element.starts_with("ocl_image");
  return isBuiltIn(declaration) &&
         (!takesImage || (!declaration.arg_empty() && declaration.getArg(0)->getType()->isTargetExtTy()));
}

/// Walks the calls below a kernel, each function once.
class CallChecker {
public:
  /// The bytes of private variables on the deepest chain of calls from `function`.
  llvm::Expected<std::uint64_t> visit(const llvm::Function& function) {
    if (const auto known = privateBytes_.find(&function); known != privateBytes_.end())
      return known->second;

    active_.insert(&function);
    std::uint64_t ownBytes = 0;
    std::uint64_t calleeBytes = 0;
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      if (const auto* variable = dyn_cast<llvm::AllocaInst>(&instruction)) {
        if (!variable->isStaticAlloca())
          return errorAt(instruction, "OpenCL C does not allow private memory whose size is not constant");
        ownBytes = llvm::SaturatingAdd<std::uint64_t>(ownBytes, *variable->getAllocationSize(function.getDataLayout()));
      } else if (const auto* call = dyn_cast<llvm::CallBase>(&instruction)) {
        llvm::Expected<std::uint64_t> bytes = visit(*call);
        if (!bytes)
          return bytes;
        calleeBytes = std::max(calleeBytes, *bytes);
      } else if (llvm::isa<llvm::IndirectBrInst>(instruction)) {
        return errorAt(instruction, "OpenCL C does not allow a computed goto");
      }
    }
    active_.erase(&function);
    return privateBytes_[&function] = llvm::SaturatingAdd(ownBytes, calleeBytes);
  }

private:
  llvm::Expected<std::uint64_t> visit(const llvm::CallBase& call) {
    if (call.isInlineAsm())
      return errorAt(call, "this device cannot run inline assembly");
    const llvm::Function* callee = call.getCalledFunction();
    if (!callee)
      return errorAt(call, "this call does not match the definition of " + quoted(*call.getCalledOperand()));
    if (active_.contains(callee))
      return errorAt(call, "this call of " + quoted(*callee) + " is recursive, which OpenCL C does not allow");
    if (!callee->isDeclaration())
      return visit(*callee);
    if (!isProvided(*callee))
      return errorAt(call, "the function " + quoted(*callee) + " is not defined in the program or by this device");
    return 0;
  }

  llvm::DenseMap<const llvm::Function*, std::uint64_t> privateBytes_;
  llvm::SmallPtrSet<const llvm::Function*, 16> active_;
};

llvm::Error measureKernel(llvm::Function& function, CallChecker& calls, KernelInfo& kernel) {
  if (llvm::Error error = calls.visit(function).moveInto(kernel.privateBytes))
    return error;
  if (kernel.privateBytes > limits::privateMemoryBytes)
    return llvm::createStringError(fmt::format("error: kernel '{}' has {} bytes of private variables; the limit is {}",
                                               kernel.name, kernel.privateBytes, limits::privateMemoryBytes));

  const llvm::DataLayout& layout = function.getDataLayout();
  kernel.localBytes = 0;
  for (const llvm::GlobalValue* global : llvm::cantFail(reachableFrom({&function}))) {
    const auto* variable = dyn_cast<llvm::GlobalVariable>(global);
    if (!variable)
      continue;
    if (variable->isDeclaration())
      return llvm::createStringError("error: the variable " + quoted(*variable) + " is not defined in the program");
    const std::uint64_t sizeBytes = layout.getTypeAllocSize(variable->getValueType());
    if (variable->getAddressSpace() == static_cast<unsigned>(AddressSpace::Local))
      kernel.localBytes = llvm::alignTo(kernel.localBytes, layout.getPreferredAlign(variable)) + sizeBytes;
    if (variable->getAddressSpace() == static_cast<unsigned>(AddressSpace::Constant) && sizeBytes > maxConstantBytes)
      return llvm::createStringError(fmt::format("error: the constant {} has {} bytes; the limit is {}",
                                                 quoted(*variable), sizeBytes, maxConstantBytes));
  }
  return llvm::Error::success();
}

} // namespace

llvm::Error finishExecutable(llvm::Module& code, Module& module) {
  if (!code.getModuleInlineAsm().empty())
    return llvm::createStringError("error: this device cannot run inline assembly");
  removeKernelStubs(code);
  for (llvm::GlobalAlias& alias : llvm::make_early_inc_range(code.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }

  CallChecker calls;
  for (KernelInfo& kernel : module.kernels)
    if (llvm::Error error = measureKernel(*code.getFunction(kernel.name), calls, kernel))
      return error;
  module.programDataBytes = layOutProgramData(code);
  module.kind = Module::Kind::Executable;
  return llvm::Error::success();
}

} // namespace clarify::compiler

#include "compiler/library/built_ins.hpp"

#include "compiler/library/embedded_files.hpp"
#include "compiler/library/expansions.hpp"
#include "compiler/library/overload_call.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Object/Archive.h>

#include <map>

namespace clarify::compiler {
namespace {

const llvm::StringMap<llvm::StringRef>& bitcodeByName() {
  static const llvm::StringMap<llvm::StringRef> index = [] {
    llvm::StringMap<llvm::StringRef> members;
    const auto archive = llvm::cantFail(llvm::object::Archive::create({embeddedBuiltIns(), "built-ins"}));
    llvm::Error error = llvm::Error::success();
    for (const llvm::object::Archive::Child& member : archive->children(error))
      members[llvm::cantFail(member.getName())] = llvm::cantFail(member.getBuffer());
    llvm::cantFail(std::move(error));
    return members;
  }();
  return index;
}

Expansion findExpansion(llvm::StringRef name) {
  for (auto* find : {findConversion, findVectorAccess, findVectorOperation, findAtomic, findPointerQuery, findPrintf})
    if (const Expansion expansion = find(name))
      return expansion;
  return nullptr;
}

void replaceCalls(llvm::Function& declaration, const Signature& signature,
                  llvm::function_ref<llvm::Value*(BuiltInCall&)> emit) {
  for (llvm::User* user : llvm::make_early_inc_range(declaration.users())) {
    BuiltInCall call(*llvm::cast<llvm::CallInst>(user), signature);
    if (llvm::Value* result = emit(call); !user->getType()->isVoidTy())
      user->replaceAllUsesWith(result);
    call.instruction.eraseFromParent();
  }
  declaration.eraseFromParent();
}

Signature halfAsFloat(Signature signature) {
  for (ParameterType& parameter : signature.parameters)
    if (parameter.element == "half")
      parameter.element = "float";
  return signature;
}

Signature scalarOf(Signature signature) {
  for (ParameterType& parameter : signature.parameters)
    parameter.width = 1;
  return signature;
}

/// The overloads of one built-in in the embedded library.
class Overloads {
public:
  Overloads(llvm::StringRef name, const llvm::Module& target)
      : module_(llvm::cantFail(llvm::getLazyBitcodeModule({bitcodeByName().at(name), name}, target.getContext()))) {
    module_->setTargetTriple(target.getTargetTriple());
    module_->setDataLayout(target.getDataLayout());
    for (llvm::Function& function : *module_)
      if (!function.isDeclaration() && !function.hasLocalLinkage())
        overloads_.emplace_back(parseSignature(function.getName()), &function);
  }

  /// Turns the calls of `declaration` into calls of an overload that `linkInto` will define.
  llvm::Error serve(llvm::Function& declaration, const Signature& signature) const {
    const Signature scalar = scalarOf(signature);
    for (const Signature& wanted : {signature, halfAsFloat(signature), scalar, halfAsFloat(scalar)}) {
      const auto found = llvm::find_if(overloads_, [&](const auto& overload) { return overload.first == wanted; });
      if (found == overloads_.end())
        continue;
      const llvm::Function& overload = *found->second;
      if (overload.getName() == declaration.getName())
        return llvm::Error::success();
      const llvm::FunctionCallee callee =
          declaration.getParent()->getOrInsertFunction(overload.getName(), overload.getFunctionType());
      replaceCalls(declaration, signature, [&](BuiltInCall& call) { return callOverload(call, callee, wanted); });
      return llvm::Error::success();
    }
    return llvm::createStringError("this device has no built-in " + llvm::demangle(declaration.getName()));
  }

  llvm::Error linkInto(llvm::Linker& linker) && {
    if (linker.linkInModule(std::move(module_), llvm::Linker::LinkOnlyNeeded))
      return llvm::createStringError("the built-in library could not be linked");
    return llvm::Error::success();
  }

private:
  std::unique_ptr<llvm::Module> module_;
  std::vector<std::pair<Signature, const llvm::Function*>> overloads_;
};

using Declarations = std::map<std::string, std::vector<std::pair<llvm::Function*, Signature>>>;

/// Expands what has an expansion, and returns the built-ins left for the library, by name.
Declarations expandInPlace(llvm::Module& module) {
  Declarations remaining;
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    if (!function.isDeclaration() || function.isIntrinsic() || function.use_empty())
      continue;
    const Signature signature = parseSignature(function.getName());
    if (const Expansion expansion = findExpansion(signature.name))
      replaceCalls(function, signature, expansion);
    else if (bitcodeByName().contains(signature.name))
      remaining[signature.name].emplace_back(&function, signature);
  }
  return remaining;
}

} // namespace

bool isBuiltInName(llvm::StringRef name) { return findExpansion(name) || bitcodeByName().contains(name); }

bool isBuiltIn(const llvm::Function& declaration) {
  const std::string name = parseSignature(declaration.getName()).name;
  const bool hasBuiltInLinkage = name != declaration.getName() || name == "printf" || name.starts_with("__");
  return hasBuiltInLinkage && !declaration.hasFnAttribute(llvm::Attribute::NoBuiltin) && isBuiltInName(name);
}

llvm::Error linkBuiltIns(llvm::Module& module) {
  llvm::Linker linker(module);
  // Built-ins call each other, so each round may bring more.
  for (Declarations wanted; !(wanted = expandInPlace(module)).empty();) {
    std::vector<Overloads> needed;
    for (const auto& [name, declarations] : wanted) {
      const Overloads& overloads = needed.emplace_back(name, module);
      for (const auto& [declaration, signature] : declarations)
        if (llvm::Error error = overloads.serve(*declaration, signature))
          return error;
    }
    for (Overloads& overloads : needed)
      if (llvm::Error error = std::move(overloads).linkInto(linker))
        return error;
  }
  return llvm::Error::success();
}

} // namespace clarify::compiler

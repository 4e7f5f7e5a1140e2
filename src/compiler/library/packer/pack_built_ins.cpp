/// A build tool: `clarify-pack-built-ins ARCHIVE LIBCLC OWN...` makes the archive that the compiler embeds. It has a
/// module for each name, so that a kernel's build reads only the built-ins that it calls.
#include "compiler/library/host_conventions.hpp"
#include "compiler/library/reachable.hpp"
#include "compiler/library/signature.hpp"
#include "compiler/module.hpp"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Object/ArchiveWriter.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>

namespace clarify::compiler {
namespace {

using llvm::dyn_cast;
using llvm::StringRef;

const llvm::ExitOnError exitOnError("clarify-pack-built-ins: ");

std::unique_ptr<llvm::Module> load(StringRef path, llvm::LLVMContext& context) {
  llvm::SMDiagnostic problem;
  auto module = llvm::getLazyIRFileModule(path, problem, context);
  if (!module)
    exitOnError(llvm::createStringError(path + ": " + problem.getMessage()));
  return module;
}

bool isPublic(const llvm::Function& function) { return !function.isDeclaration() && !function.hasLocalLinkage(); }

/// Of libclc only arithmetic is taken: on scalars, unless it is geometric, and with second results in private memory.
bool isWantedFromLibclc(const llvm::Function& function, const Signature& signature) {
  constexpr const char* unwanted[] = {"__",       "all",    "any",     "async_", "atom",   "convert_", "get_",
                                      "prefetch", "select", "shuffle", "vload",  "vstore", "wait_"};
  const StringRef name = signature.name;
  if (llvm::any_of(unwanted, [&](StringRef prefix) { return name.starts_with(prefix); }))
    return false;
  const bool isGeometric = llvm::is_contained({"cross", "distance", "length", "normalize"}, name);
  return llvm::all_of(function.args(), [&](const llvm::Argument& parameter) {
    const llvm::Type* type = parameter.getType();
    return type->isPointerTy() ? type->getPointerAddressSpace() == 0 : isGeometric || !type->isVectorTy();
  });
}

/// libclc's tables are in address space 4, which is constant on its target and generic on spir64.
class ConstantSpace final : public llvm::ValueMapTypeRemapper {
public:
  llvm::Type* remapType(llvm::Type* type) override {
    const bool moves = type->isPointerTy() && type->getPointerAddressSpace() == 4;
    return moves ? llvm::PointerType::get(type->getContext(), static_cast<unsigned>(AddressSpace::Constant)) : type;
  }
};

llvm::GlobalValue* declareIn(llvm::Module& module, llvm::GlobalValue& global, llvm::GlobalValue::LinkageTypes linkage) {
  if (auto* function = dyn_cast<llvm::Function>(&global)) {
    llvm::Function* copy = llvm::Function::Create(function->getFunctionType(), linkage, function->getName(), module);
    copy->setAttributes(function->getAttributes());
    return copy;
  }
  auto& table = llvm::cast<llvm::GlobalVariable>(global);
  auto* copy = new llvm::GlobalVariable(module, table.getValueType(), true, linkage, table.getInitializer(),
                                        table.getName(), nullptr, llvm::GlobalValue::NotThreadLocal,
                                        static_cast<unsigned>(AddressSpace::Constant));
  copy->setAlignment(table.getAlign());
  return copy;
}

/// A module with copies of `overloads`, and internal copies of all that they use.
std::unique_ptr<llvm::Module> copyOut(llvm::ArrayRef<llvm::GlobalValue*> overloads) {
  auto module = std::make_unique<llvm::Module>("", overloads.front()->getContext());
  const GlobalSet used = exitOnError(reachableFrom(overloads));
  llvm::ValueToValueMapTy copies;
  for (llvm::GlobalValue* global : used) {
    const bool isExternal = global->isDeclaration() || llvm::is_contained(overloads, global);
    copies[global] = declareIn(*module, *global,
                               isExternal ? llvm::GlobalValue::ExternalLinkage : llvm::GlobalValue::InternalLinkage);
  }

  ConstantSpace types;
  for (llvm::GlobalValue* global : used) {
    auto* function = dyn_cast<llvm::Function>(global);
    if (!function || function->isDeclaration())
      continue;
    auto* copy = llvm::cast<llvm::Function>(copies[function]);
    for (llvm::Argument& parameter : function->args())
      copies[&parameter] = copy->getArg(parameter.getArgNo());
    llvm::SmallVector<llvm::ReturnInst*> returns;
    llvm::CloneFunctionInto(copy, function, copies, llvm::CloneFunctionChangeType::ClonedModule, returns, "", nullptr,
                            &types);
  }
  return module;
}

/// Idle lanes and faulty kernels pass any value at all to a built-in, so none may promise anything of its operands.
void dropPromises(llvm::Function& function) {
  llvm::AttributeMask promises = llvm::AttributeFuncs::getUBImplyingAttributes();
  promises.addAttribute(llvm::Attribute::Range).addAttribute(llvm::Attribute::NoFPClass);
  const auto dropFrom = [&](auto& callable) {
    callable.removeRetAttrs(promises);
    for (unsigned i = 0; i < callable.arg_size(); ++i)
      callable.removeParamAttrs(i, promises);
    // Clang marks every OpenCL function so, which would pin even a work-item's id in its loop.
    if (callable.doesNotAccessMemory())
      callable.setNotConvergent();
  };
  dropFrom(function);

  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    instruction.dropPoisonGeneratingFlags();
    instruction.dropUnknownNonDebugMetadata({llvm::LLVMContext::MD_prof});
    if (llvm::isa<llvm::FPMathOperator>(instruction))
      instruction.copyFastMathFlags(llvm::FastMathFlags());
    if (auto* call = dyn_cast<llvm::CallInst>(&instruction)) {
      dropFrom(*call);
      if (call->getIntrinsicID() == llvm::Intrinsic::assume)
        call->eraseFromParent();
    }
  }
}

/// libclc indexes its tables with conversions that it expects to saturate, as they do on a GPU.
void saturateConversions(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (!llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction))
      continue;
    const auto saturating =
        llvm::isa<llvm::FPToSIInst>(instruction) ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat;
    instruction.replaceAllUsesWith(
        llvm::IRBuilder<>(&instruction).CreateIntrinsic(instruction.getType(), saturating, instruction.getOperand(0)));
    instruction.eraseFromParent();
  }
}

class Library {
public:
  /// Adds the overloads that it lacks so far.
  void add(llvm::Module& module, bool isLibclc) {
    std::map<std::string, std::vector<llvm::GlobalValue*>> added;
    for (llvm::Function& function : llvm::make_filter_range(module, isPublic)) {
      const Signature signature = parseSignature(function.getName());
      if (isLibclc && !isWantedFromLibclc(function, signature))
        continue;
      if (std::vector<Signature>& known = builtIns_[signature.name].signatures; !llvm::is_contained(known, signature)) {
        known.push_back(signature);
        added[signature.name].push_back(&function);
      }
    }

    for (const auto& [name, overloads] : added) {
      std::unique_ptr<llvm::Module> copy = copyOut(overloads);
      useHostConventions(*copy);
      for (llvm::Function& function : *copy) {
        dropPromises(function);
        if (isLibclc)
          saturateConversions(function);
      }
      std::unique_ptr<llvm::Module>& code = builtIns_[name].code;
      if (!code)
        code = std::move(copy);
      else if (llvm::Linker::linkModules(*code, std::move(copy)))
        exitOnError(llvm::createStringError("cannot merge the overloads of " + name));
    }
  }

  void write(StringRef path) {
    std::vector<llvm::NewArchiveMember> members;
    for (auto& [name, builtIn] : builtIns_) {
      if (llvm::verifyModule(*builtIn.code, &llvm::errs()))
        exitOnError(llvm::createStringError("the code of " + name + " is invalid"));
      llvm::raw_string_ostream stream(builtIn.bitcode);
      llvm::WriteBitcodeToFile(*builtIn.code, stream);
      members.emplace_back(llvm::MemoryBufferRef(builtIn.bitcode, name));
    }
    exitOnError(llvm::writeArchive(path, members, llvm::SymtabWritingMode::NoSymtab, llvm::object::Archive::K_GNU,
                                   /*Deterministic=*/true, /*Thin=*/false));
  }

private:
  struct BuiltIn {
    std::vector<Signature> signatures;
    std::unique_ptr<llvm::Module> code;
    std::string bitcode;
  };

  std::map<std::string, BuiltIn> builtIns_;
};

} // namespace
} // namespace clarify::compiler

int main(int argc, char** argv) {
  using namespace clarify::compiler;
  if (argc < 3)
    exitOnError(llvm::createStringError("usage: clarify-pack-built-ins ARCHIVE LIBCLC OWN..."));
  llvm::LLVMContext context;
  Library library;
  for (const char* path : llvm::ArrayRef(argv + 3, argv + argc))
    library.add(*load(path, context), /*isLibclc=*/false);
  library.add(*load(argv[2], context), /*isLibclc=*/true);
  library.write(argv[1]);
}

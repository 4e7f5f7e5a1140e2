#include "compiler/frontend/translation.hpp"

#include "compiler/frontend/clang_arguments.hpp"
#include "compiler/frontend/kernel_info.hpp"
#include "compiler/frontend/quotable_sources.hpp"
#include "compiler/frontend/signed_vectors.hpp"
#include "compiler/frontend/source_limits.hpp"
#include "compiler/frontend/source_text.hpp"
#include "compiler/library/built_ins.hpp"
#include "compiler/library/embedded_files.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>

namespace clarify::compiler {
namespace {

/// Refuses to read a device or a pipe, which might never end.
class RegularFiles : public llvm::vfs::ProxyFileSystem {
public:
  using ProxyFileSystem::ProxyFileSystem;

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
    if (const auto found = status(path); found && found->isOther())
      return std::make_error_code(std::errc::invalid_argument);
    auto file = ProxyFileSystem::openFileForRead(path);
    wasRead |= static_cast<bool>(file);
    return file;
  }

  bool wasRead = false;
};

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> diskFor(const CompileRequest& request) {
  if (!request.sealed)
    return llvm::vfs::createPhysicalFileSystem();
  auto nothing = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  llvm::cantFail(llvm::errorCodeToError(nothing->setCurrentWorkingDirectory("/")));
  return nothing;
}

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> overlayRequest(const CompileRequest& request,
                                                               llvm::IntrusiveRefCntPtr<RegularFiles> disk) {
  auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(std::move(disk));
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  files->pushOverlay(memory);
  memory->addFile(llvm::Twine(builtInHeaderDirectory) + "/opencl-c-base.h", 0,
                  llvm::MemoryBuffer::getMemBuffer(embeddedBaseHeader()));
  memory->addFile(llvm::Twine(builtInHeaderDirectory) + "/opencl-c.h", 0,
                  llvm::MemoryBuffer::getMemBuffer(embeddedFullHeader()));
  memory->addFile(leniencyHeaderPath, 0, llvm::MemoryBuffer::getMemBuffer(leniencyHeader));
  memory->addFile(dialectHeaderPath, 0, llvm::MemoryBuffer::getMemBuffer(request.dialect.prelude));
  memory->addFile(mainSourceName, 0, llvm::MemoryBuffer::getMemBufferCopy(normalizeSource(request.source)));
  for (const SourceFile& header : request.headers)
    if (!header.name.empty())
      memory->addFile(header.name, 0, llvm::MemoryBuffer::getMemBufferCopy(normalizeSource(header.text)));
  return files;
}

bool isAllZeros(const clang::Stmt* initializer) {
  if (const auto* literal = llvm::dyn_cast<clang::IntegerLiteral>(initializer))
    return literal->getValue().isZero();
  return llvm::isa<clang::RecoveryExpr, clang::InitListExpr>(initializer) &&
         llvm::all_of(initializer->children(), isAllZeros);
}

/// Clang gives up on `event_t events[2] = {0, 0}` without a word, and its code generator then crashes.
void repairNullEvents(clang::VarDecl& variable) {
  clang::ASTContext& context = variable.getASTContext();
  if (variable.hasInit() && variable.getInit()->containsErrors() &&
      context.getBaseElementType(variable.getType())->isEventT() && isAllZeros(variable.getInit()))
    variable.setInit(new (context) clang::ImplicitValueInitExpr(variable.getType()));
}

struct UserFunctions {
  std::vector<const clang::FunctionDecl*> kernels;
  std::vector<const clang::FunctionDecl*> overloadsOfBuiltIns;
  bool reusesBuiltInName = false;
  SignedVectors signedVectors;
};

/// Sees each of the program's functions before the code generator does.
class FunctionCollector : public clang::ASTConsumer {
public:
  explicit FunctionCollector(UserFunctions& functions) : functions_(functions) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) {
      auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (!function ||
          function->getASTContext().getSourceManager().isInSystemHeader(function->getFirstDecl()->getLocation()))
        continue;
      if (isBuiltInName(function->getName())) {
        functions_.reusesBuiltInName = true;
        if (function->hasAttr<clang::OverloadableAttr>())
          functions_.overloadsOfBuiltIns.push_back(function);
      }
      if (function->doesThisDeclarationHaveABody())
        prepareDefinition(*function);
    }
    return true;
  }

private:
  void prepareDefinition(clang::FunctionDecl& function) {
    const bool isKernel = function.hasAttr<clang::DeviceKernelAttr>();
    if (isKernel)
      functions_.kernels.push_back(&function);
    functions_.signedVectors.collect(function);
    // Code without locations passes for the library's, whose tables are not checked.
    function.dropAttr<clang::NoDebugAttr>();
    // C99 would leave these two without any code.
    if (function.isInlineSpecified() && (isKernel || function.hasAttr<clang::NoInlineAttr>()))
      function.setInlineSpecified(false);
    for (clang::Decl* local : function.decls())
      if (auto* variable = llvm::dyn_cast<clang::VarDecl>(local))
        repairNullEvents(*variable);
  }

  UserFunctions& functions_;
};

/// Makes code only for the functions that a kernel uses, since programs include whole libraries of them. The generator
/// defers a GNU `extern inline` function until it is called, so each passes for one while the generator first sees it.
class OnDemandGeneration : public clang::MultiplexConsumer {
public:
  using MultiplexConsumer::MultiplexConsumer;

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    auto* function = group.isSingleDecl() ? llvm::dyn_cast<clang::FunctionDecl>(group.getSingleDecl()) : nullptr;
    if (!function || !function->doesThisDeclarationHaveABody() || function->isInlined() ||
        !function->isExternallyVisible() || function->hasAttr<clang::DeviceKernelAttr>())
      return MultiplexConsumer::HandleTopLevelDecl(group);

    const clang::StorageClass storage = function->getStorageClass();
    function->setStorageClass(clang::SC_Extern);
    function->setInlineSpecified(true);
    function->addAttr(clang::GNUInlineAttr::CreateImplicit(function->getASTContext()));
    const bool goOn = MultiplexConsumer::HandleTopLevelDecl(group);
    function->dropAttr<clang::GNUInlineAttr>();
    function->setInlineSpecified(false);
    function->setStorageClass(storage);
    return goOn;
  }
};

class TranslateAction : public clang::ASTFrontendAction {
public:
  TranslateAction(llvm::LLVMContext& context, bool isWholeProgram, Translation& result)
      : context_(context), isWholeProgram_(isWholeProgram), result_(result) {}

private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& clang, llvm::StringRef file) override {
    clang.getPreprocessor().setTokenWatcher(SourceLimits(clang.getDiagnostics()));
    auto generator = clang::CreateLLVMCodeGen(clang, file, context_);
    generator_ = generator.get();
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(std::make_unique<FunctionCollector>(functions_));
    if (isWholeProgram_)
      consumers.push_back(std::make_unique<OnDemandGeneration>(std::move(generator)));
    else
      consumers.push_back(std::move(generator));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

  llvm::Function* codeOf(const clang::FunctionDecl* function) {
    return generator_->GetModule()->getFunction(generator_->GetMangledName(function));
  }

  void EndSourceFileAction() override {
    const bool failed = getCompilerInstance().getDiagnostics().hasErrorOccurred();
    result_.hidesBuiltIn = !functions_.overloadsOfBuiltIns.empty() || (failed && functions_.reusesBuiltInName);
    if (failed)
      return;
    for (const clang::FunctionDecl* kernel : functions_.kernels)
      if (const llvm::Function* function = codeOf(kernel))
        result_.kernels.push_back(describeKernel(*kernel, *function));
    for (const clang::FunctionDecl* overload : functions_.overloadsOfBuiltIns)
      if (llvm::Function* function = codeOf(overload))
        function->addFnAttr(llvm::Attribute::NoBuiltin);
    functions_.signedVectors.mark(*generator_->GetModule());
    result_.sources = quotableSources(getCompilerInstance().getSourceManager());
    result_.code = generator_->ReleaseModule();
  }

  llvm::LLVMContext& context_;
  bool isWholeProgram_;
  Translation& result_;
  clang::CodeGenerator* generator_ = nullptr;
  UserFunctions functions_;
};

std::shared_ptr<clang::CompilerInvocation> makeInvocation(const CompileOptions& options, const Dialect& dialect,
                                                          llvm::raw_ostream& log) {
  const std::vector<std::string> arguments = clangArguments(options, dialect);
  std::vector<const char*> pointers;
  pointers.reserve(arguments.size());
  for (const std::string& argument : arguments)
    pointers.push_back(argument.c_str());

  clang::DiagnosticOptions diagnosticOptions;
  clang::TextDiagnosticPrinter printer(log, diagnosticOptions);
  clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), diagnosticOptions, &printer, false);
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  return clang::CompilerInvocation::CreateFromArgs(*invocation, pointers, diagnostics) ? invocation : nullptr;
}

} // namespace

Translation translate(const CompileRequest& request, const CompileOptions& options, llvm::LLVMContext& context,
                      llvm::raw_ostream& log) {
  Translation result;
  auto invocation = makeInvocation(options, request.dialect, log);
  if (!invocation)
    return result;

  clang::CompilerInstance clang(std::move(invocation));
  const auto disk = llvm::makeIntrusiveRefCnt<RegularFiles>(diskFor(request));
  clang.setVirtualFileSystem(overlayRequest(request, disk));
  clang.createDiagnostics(new clang::TextDiagnosticPrinter(log, clang.getDiagnosticOpts()));

  // Not ExecuteAction, which prints to stderr and moves deep recursion to a stack smaller than ours.
  TranslateAction action(context, request.link, result);
  if (clang.createTarget() && action.BeginSourceFile(clang, clang.getFrontendOpts().Inputs.front())) {
    llvm::logAllUnhandledErrors(action.Execute(), log);
    action.EndSourceFile();
  }
  result.readDisk = disk->wasRead;
  return result;
}

} // namespace clarify::compiler

#include "compiler/frontend/translation.hpp"

#include "compiler/frontend/clang_arguments.hpp"
#include "compiler/frontend/kernel_info.hpp"
#include "compiler/frontend/source_text.hpp"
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
  RegularFiles() : ProxyFileSystem(llvm::vfs::createPhysicalFileSystem()) {}

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
    if (const auto found = status(path); found && found->isOther())
      return std::make_error_code(std::errc::invalid_argument);
    auto file = ProxyFileSystem::openFileForRead(path);
    wasRead |= static_cast<bool>(file);
    return file;
  }

  bool wasRead = false;
};

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> overlayRequest(const CompileRequest& request,
                                                               llvm::IntrusiveRefCntPtr<RegularFiles> disk) {
  auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(std::move(disk));
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  files->pushOverlay(memory);
  memory->addFile(llvm::Twine(builtInHeaderDirectory) + "/opencl-c-base.h", 0,
                  llvm::MemoryBuffer::getMemBuffer(embeddedBaseHeader()));
  memory->addFile(mainSourceName, 0, llvm::MemoryBuffer::getMemBufferCopy(normalizeSource(request.source)));
  for (const SourceFile& header : request.headers)
    if (!header.name.empty())
      memory->addFile(header.name, 0, llvm::MemoryBuffer::getMemBufferCopy(normalizeSource(header.text)));
  return files;
}

/// Ends the source before Clang's recursion over it could exhaust the stack. The parser recurses once per level of
/// nesting, and later phases once per operator of an expression.
class NestingLimit {
public:
  explicit NestingLimit(clang::DiagnosticsEngine& diagnostics) : diagnostics_(diagnostics) {}

  void operator()(const clang::Token& token) {
    if (token.isOneOf(clang::tok::semi, clang::tok::l_brace))
      operators_ = 0;
    if (token.is(clang::tok::l_brace) || token.is(clang::tok::semi))
      inInitializer_ = token.is(clang::tok::l_brace) && (inInitializer_ || afterEqual_);
    afterEqual_ = token.is(clang::tok::equal);
    if (token.is(clang::tok::comma) && inInitializer_)
      operators_ = 0;
    else if (clang::tok::getPunctuatorSpelling(token.getKind()))
      ++operators_;

    if (!exceeded_ && (operators_ > maxOperators || stackUsedBytes() > translationStackBytes / 8)) {
      exceeded_ = true;
      diagnostics_.Report(token.getLocation(),
                          diagnostics_.getCustomDiagID(clang::DiagnosticsEngine::Fatal,
                                                       "this statement is nested too deeply, or has more than %0 "
                                                       "operators and brackets"))
          << maxOperators;
    }
    // A fatal error only silences the parser. The token is the parser's own, so this stops it.
    if (exceeded_)
      const_cast<clang::Token&>(token).setKind(clang::tok::eof);
  }

private:
  static constexpr unsigned maxOperators = 100'000;

  static std::uintptr_t stackPosition() { return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)); }
  std::intptr_t stackUsedBytes() const { return static_cast<std::intptr_t>(stackStart_ - stackPosition()); }

  clang::DiagnosticsEngine& diagnostics_;
  std::uintptr_t stackStart_ = stackPosition();
  unsigned operators_ = 0;
  bool afterEqual_ = false;
  bool inInitializer_ = false;
  bool exceeded_ = false;
};

/// Sees each function definition before the code generator does.
class DefinitionCollector : public clang::ASTConsumer {
public:
  explicit DefinitionCollector(std::vector<const clang::FunctionDecl*>& kernels) : kernels_(kernels) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) {
      auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (!function || !function->doesThisDeclarationHaveABody())
        continue;
      const bool isKernel = function->hasAttr<clang::DeviceKernelAttr>();
      if (isKernel)
        kernels_.push_back(function);
      // C99 would leave these two without any code.
      if (function->isInlineSpecified() && (isKernel || function->hasAttr<clang::NoInlineAttr>()))
        function->setInlineSpecified(false);
    }
    return true;
  }

private:
  std::vector<const clang::FunctionDecl*>& kernels_;
};

std::vector<SourceFile> userSources(const clang::SourceManager& sources) {
  std::vector<SourceFile> files;
  llvm::StringSet<> seen;
  for (unsigned i = 0; i < sources.local_sloc_entry_size(); ++i) {
    const clang::SrcMgr::SLocEntry& entry = sources.getLocalSLocEntry(i);
    if (!entry.isFile() || !entry.getFile().getContentCache().OrigEntry)
      continue;
    const llvm::StringRef name = entry.getFile().getName();
    const auto text = entry.getFile().getContentCache().getBufferDataIfLoaded();
    if (text && !name.starts_with(builtInHeaderDirectory) && seen.insert(name).second)
      files.push_back({name.str(), text->str()});
  }
  return files;
}

class TranslateAction : public clang::ASTFrontendAction {
public:
  TranslateAction(llvm::LLVMContext& context, Translation& result) : context_(context), result_(result) {}

private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& clang, llvm::StringRef file) override {
    clang.getPreprocessor().setTokenWatcher(NestingLimit(clang.getDiagnostics()));
    auto generator = clang::CreateLLVMCodeGen(clang, file, context_);
    generator_ = generator.get();
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(std::make_unique<DefinitionCollector>(kernels_));
    consumers.push_back(std::move(generator));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

  void EndSourceFileAction() override {
    if (getCompilerInstance().getDiagnostics().hasErrorOccurred())
      return;
    for (const clang::FunctionDecl* kernel : kernels_)
      if (const llvm::Function* function = generator_->GetModule()->getFunction(generator_->GetMangledName(kernel)))
        result_.kernels.push_back(describeKernel(*kernel, *function));
    result_.sources = userSources(getCompilerInstance().getSourceManager());
    result_.code = generator_->ReleaseModule();
  }

  llvm::LLVMContext& context_;
  Translation& result_;
  clang::CodeGenerator* generator_ = nullptr;
  std::vector<const clang::FunctionDecl*> kernels_;
};

std::shared_ptr<clang::CompilerInvocation> makeInvocation(const CompileOptions& options, llvm::raw_ostream& log) {
  const std::vector<std::string> arguments = clangArguments(options);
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
  auto invocation = makeInvocation(options, log);
  if (!invocation)
    return result;

  clang::CompilerInstance clang(std::move(invocation));
  const auto disk = llvm::makeIntrusiveRefCnt<RegularFiles>();
  clang.setVirtualFileSystem(overlayRequest(request, disk));
  clang.createDiagnostics(new clang::TextDiagnosticPrinter(log, clang.getDiagnosticOpts()));

  // Not ExecuteAction, which prints to stderr and moves deep recursion to a stack smaller than ours.
  TranslateAction action(context, result);
  if (clang.createTarget() && action.BeginSourceFile(clang, clang.getFrontendOpts().Inputs.front())) {
    llvm::logAllUnhandledErrors(action.Execute(), log);
    action.EndSourceFile();
  }
  result.readDisk = disk->wasRead;
  return result;
}

} // namespace clarify::compiler

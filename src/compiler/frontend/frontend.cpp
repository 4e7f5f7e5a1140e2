#include "compiler/frontend/frontend.hpp"

#include "compiler/frontend/executable.hpp"
#include "compiler/frontend/sheltered_run.hpp"
#include "compiler/frontend/translation.hpp"
#include "compiler/library/flush_denormals.hpp"
#include "compiler/library/library.hpp"
#include "compiler/rename_sources.hpp"

#include <fmt/format.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>

namespace clarify::compiler {
namespace {

using Status = BuildResult::Status;

BuildResult invalidOptions(llvm::Error error) {
  return {.status = Status::InvalidOptions, .log = "error: " + llvm::toString(std::move(error)) + "\n"};
}

/// Without a handler LLVM prints an error and exits.
void logDiagnostics(llvm::LLVMContext& context, llvm::raw_ostream& log) {
  context.setDiagnosticHandlerCallBack(
      [](const llvm::DiagnosticInfo* diagnostic, void* stream) {
        llvm::DiagnosticPrinterRawOStream printer(*static_cast<llvm::raw_ostream*>(stream));
        printer << llvm::LLVMContext::getDiagnosticMessagePrefix(diagnostic->getSeverity()) << ": ";
        diagnostic->print(printer);
        printer << "\n";
      },
      &log);
}

void finish(llvm::Module& code, bool executable, BuildResult& result) {
  // Reading invalid code back would end the process.
  if (llvm::raw_string_ostream log(result.log); llvm::verifyModule(code, &log)) {
    log << "error: Clang made invalid code of this program\n";
    return;
  }
  if (executable) {
    if (llvm::Error error = finishExecutable(code, result.module)) {
      result.log += llvm::toString(std::move(error)) + "\n";
      return;
    }
  }
  llvm::raw_string_ostream bitcode(result.module.bitcode);
  llvm::WriteBitcodeToFile(code, bitcode);
  result.status = Status::Success;
}

/// C99 gives an `inline` function no code unless some other source defines it, but kernels are written as if it had.
void defineInlineFunctions(llvm::Module& code) {
  for (llvm::Function& function : code)
    if (function.hasAvailableExternallyLinkage())
      function.setLinkage(llvm::GlobalValue::WeakODRLinkage);
}

bool dependsOnSurroundings(const CompileRequest& request) {
  const auto asks = [](llvm::StringRef text) {
    return text.contains("__TIME") || text.contains("__DATE__") || text.contains("__has_include");
  };
  return asks(request.source) || asks(request.options) ||
         llvm::any_of(request.headers, [&](const SourceFile& header) { return asks(header.text); });
}

void compile(const CompileRequest& request, CompileOptions options, BuildResult& result) {
  llvm::raw_string_ostream log(result.log);
  llvm::LLVMContext context;
  logDiagnostics(context, log);
  Translation translation = translate(request, options, context, log);
  // A built-in is declared on demand only if no function has its name, so the program's function hid all the others.
  if (translation.hidesBuiltIn) {
    result.log.clear();
    options.declareAllBuiltIns = true;
    translation = translate(request, options, context, log);
  }
  if (!translation.code)
    return;

  defineInlineFunctions(*translation.code);
  if (options.finiteMath)
    for (llvm::Function& function : *translation.code)
      if (!function.isDeclaration())
        function.addFnAttr(finiteMathAttribute);
  if (options.flushDenormals)
    permitFlushing(*translation.code);
  for (KernelInfo& kernel : translation.kernels)
    kernel.uniformGroupsOnly = options.uniformGroups || options.languageVersion < 200;

  result.cacheable = !translation.readDisk && !dependsOnSurroundings(request);
  result.module = {.kernels = std::move(translation.kernels),
                   .sources = std::move(translation.sources),
                   .hasParameterInfo = options.parameterInfo};
  finish(*translation.code, request.link, result);
}

/// Adds an input's sources. Every input calls its own text `mainSourceName`, so such names get the input's number.
void mergeSources(std::span<const Module* const> inputs, std::size_t index, llvm::Module& code, Module& linked) {
  for (SourceFile file : inputs[index]->sources) {
    const auto hasName = [&](const SourceFile& other) { return other.name == file.name; };
    const auto clashes = [&](const SourceFile& other) { return hasName(other) && other.text != file.text; };
    if (llvm::any_of(inputs, [&](const Module* input) { return llvm::any_of(input->sources, clashes); })) {
      std::string newName = fmt::format("{} (input {})", file.name, index + 1);
      renameSources(code, {{file.name, newName}});
      file.name = std::move(newName);
    }
    if (llvm::none_of(linked.sources, hasName))
      linked.sources.push_back(std::move(file));
  }
}

void link(std::span<const Module* const> inputs, const LinkOptions& options, BuildResult& result) {
  llvm::raw_string_ostream log(result.log);
  llvm::LLVMContext context;
  logDiagnostics(context, log);
  llvm::Module code(mainSourceName, context);
  llvm::Linker linker(code);

  Module& linked = result.module;
  linked = {.kind = Module::Kind::Library, .hasParameterInfo = true};
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    auto input = llvm::parseBitcodeFile({inputs[i]->bitcode, "input"}, context);
    if (!input)
      return llvm::logAllUnhandledErrors(input.takeError(), log, "error: ");
    mergeSources(inputs, i, **input, linked);
    if (linker.linkInModule(std::move(*input)))
      return;
    llvm::append_range(linked.kernels, inputs[i]->kernels);
    linked.hasParameterInfo &= inputs[i]->hasParameterInfo || inputs[i]->kernels.empty();
  }
  result.cacheable = true;
  finish(code, !options.createLibrary, result);
}

BuildResult buildSheltered(llvm::function_ref<void(BuildResult&)> build) {
  BuildResult result;
  if (!runSheltered([&] { build(result); }))
    return {.log = result.log + "error: Clang crashed on this program, or ran out of stack\n"};
  return result;
}

} // namespace

BuildResult compileSource(const CompileRequest& request) {
  llvm::Expected<CompileOptions> options = parseCompileOptions(request.options, request.dialect.defaultVersion);
  if (!options)
    return invalidOptions(options.takeError());
  return buildSheltered([&](BuildResult& result) { compile(request, *options, result); });
}

BuildResult linkModules(std::span<const Module* const> inputs, const std::string& options) {
  llvm::Expected<LinkOptions> parsed = parseLinkOptions(options);
  if (!parsed)
    return invalidOptions(parsed.takeError());
  return buildSheltered([&](BuildResult& result) { link(inputs, *parsed, result); });
}

} // namespace clarify::compiler

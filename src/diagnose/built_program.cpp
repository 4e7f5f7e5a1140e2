#include "diagnose/built_program.hpp"

#include "devices/macros.hpp"
#include "diagnose/headers.hpp"
#include "diagnose/replay.hpp"
#include "runtime/compiler_library.hpp"
#include "runtime/launch/findings.hpp"
#include "runtime/program_binary.hpp"
#include "runtime/stand_in.hpp"
#include "support/tokens.hpp"

#include <fmt/core.h>

namespace clarify::diagnose {
namespace {

using compiler::BuildResult;

constexpr const char* tooLarge = "it is too large to examine";

/// If we too define a macro whose value is not known, it is one of the language's, such as `NAN`.
std::string directivesFor(const capture::Macro& macro) {
  if (macro.value == devices::unknownValue)
    return fmt::format("#ifndef {0}\n#define {0} {1}\n#endif\n", macro.name, *macro.value);
  return fmt::format("#undef {}\n", macro.name) +
         (macro.value ? fmt::format("#define {} {}\n", macro.name, *macro.value) : "");
}

compiler::CompileRequest requestOf(const capture::Unit& unit, const compiler::Dialect& dialect) {
  HeaderTree tree = headersOf(unit);
  compiler::CompileRequest request{.source = unit.source,
                                   .options = unit.options,
                                   .headers = std::move(tree.files),
                                   .sealed = true,
                                   .dialect = dialect};
  for (const std::string& folder : tree.folders)
    request.options += fmt::format(" -I\"{}\"", folder);
  for (const capture::Macro& macro : unit.macros)
    request.dialect.prelude += directivesFor(macro);
  return request;
}

compiler::Module moduleOf(BuildResult result) {
  if (result.status == BuildResult::Status::Success)
    return std::move(result.module);
  const std::size_t error = std::min(result.log.find("error"), result.log.size());
  const std::size_t start = result.log.rfind('\n', error) + 1;
  throw Unjudgeable("its program does not build on Clarify's device: " +
                    result.log.substr(start, result.log.find('\n', start) - start));
}

compiler::Module build(const capture::Program& program, const compiler::Dialect& dialect) {
  std::vector<compiler::Module> modules;
  for (const capture::Unit& unit : program.units) {
    compiler::CompileRequest request = requestOf(unit, dialect);
    request.link = !program.linkOptions;
    modules.push_back(moduleOf(runtime::compileCached(request)));
  }
  if (!program.linkOptions)
    return std::move(modules.front());
  std::vector<const compiler::Module*> inputs;
  inputs.reserve(modules.size());
  for (const compiler::Module& module : modules)
    inputs.push_back(&module);
  return moduleOf(runtime::openCompiler().link(inputs, *program.linkOptions));
}

compiler::MathPermissions permissionsOf(const capture::Program& program, const devices::Description& device) {
  std::string options = program.linkOptions.value_or("");
  for (const capture::Unit& unit : program.units)
    options += ' ' + unit.options;
  const auto has = [&](const char* option) { return options.find(option) != std::string::npos; };
  const bool isFast = has("-cl-fast-relaxed-math") || has("-Ofast");
  // An embedded device may round towards zero, and has wider bounds for most built-ins.
  const bool isUnsafe =
      isFast || has("-cl-unsafe-math-optimizations") || device.text("CL_DEVICE_PROFILE") == "EMBEDDED_PROFILE";
  return {isUnsafe, isFast || has("-cl-finite-math-only"), isUnsafe || has("-cl-no-signed-zero")};
}

/// The specification gives the constants for samplers, fences and pixel formats no values.
bool takesFlagForNumber(const std::string& text) {
  bool hasFlag = false;
  bool hasPurpose = false;
  const Tokens tokens = text.find("CLK_") != std::string::npos ? tokenize(text) : Tokens{};
  const auto compares = [&](std::size_t index) {
    return index < tokens.size() && tokens[index].isAnyOf({"==", "!=", "case"});
  };
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    if (token == ";") {
      if (hasFlag && !hasPurpose)
        return true;
      hasFlag = hasPurpose = false;
    }
    hasFlag |= token.isWord() && token.text.starts_with("CLK_") && !compares(i - 1) && !compares(i + 1);
    hasPurpose |= std::ranges::any_of(std::array{"sampler", "barrier", "fence", "image"},
                                      [&](const char* part) { return token.text.find(part) != std::string::npos; });
  }
  return false;
}

bool namesCompilersValue(const capture::Unit& unit) {
  const auto names = [](const std::string& text) {
    return takesFlagForNumber(text) ||
           std::ranges::any_of(std::array{"FP_ILOGB", "__DATE__", "__TIME", "__FILE", "__BASE_FILE__"},
                               [&](const char* macro) { return text.find(macro) != std::string::npos; });
  };
  return names(unit.source) || names(unit.options) || std::ranges::any_of(unit.headers, names, &capture::Header::text);
}

devices::Description read(const capture::Device& device) {
  try {
    return device.description.empty() ? devices::Description{} : devices::fromJson(device.description);
  } catch (const std::invalid_argument& error) {
    throw Unjudgeable(fmt::format("the description of its device cannot be read: {}", error.what()));
  }
}

} // namespace

BuiltProgram::BuiltProgram(const capture::Program& program, const capture::Device& device)
    : device_(read(device)), math_(permissionsOf(program, device_)) {
  if (!program.opaque.empty())
    throw Unjudgeable("its program has no source: " + program.opaque);
  number_ = program.units.front().number;
  const runtime::StandIn standIn(device_, runtime::StandIn::Purpose::Replay);
  module_ = std::make_shared<const compiler::Module>(build(program, standIn.dialect));
  if (module_->kind != compiler::Module::Kind::Executable)
    throw Unjudgeable("its program is a library");
  mentionsSubGroups_ = module_->bitcode.find("sub_group") != std::string::npos;
  usesCompilersValues_ = std::ranges::any_of(program.units, namesCompilersValue);
  executable_ = std::make_unique<runtime::Executable>(module_, number_);
}

BuiltProgram::Kernel& BuiltProgram::kernel(const std::string& name) {
  const auto found = std::ranges::find(module_->kernels, name, &compiler::KernelInfo::name);
  if (found == module_->kernels.end())
    throw Unjudgeable("its program has no such kernel on Clarify's device");
  return kernels_.try_emplace(name, *this, found - module_->kernels.begin()).first->second;
}

report::Location BuiltProgram::locate(const compiler::SourcePlace& place, std::string role, std::string label) const {
  return runtime::locate(*module_, number_, place, std::move(role), std::move(label));
}

const compiler::KernelAnalysis& BuiltProgram::Kernel::analysis() {
  if (!analysis_)
    analysis_ = runtime::openCompiler().analyze(*program_.module_, index_);
  if (!analysis_)
    throw Unjudgeable(tooLarge);
  return *analysis_;
}

BuiltProgram::RunnableProbe& BuiltProgram::Kernel::probe(compiler::ProbeKind kind) {
  std::unique_ptr<RunnableProbe>& kept = probes_[kind];
  if (kept)
    return *kept;
  std::optional<compiler::Probe> made =
      runtime::openCompiler().makeProbe(*program_.module_, {index_, kind, program_.math_});
  if (!made)
    throw Unjudgeable(tooLarge);
  kept.reset(new RunnableProbe{{std::make_shared<const compiler::Module>(std::move(made->module)), program_.number_},
                               std::move(made->stores)});
  return *kept;
}

} // namespace clarify::diagnose

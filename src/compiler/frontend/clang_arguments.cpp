#include "compiler/frontend/clang_arguments.hpp"

#include "compiler/language_support.hpp"
#include "compiler/module.hpp"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace clarify::compiler {
namespace {

using Arguments = std::vector<std::string>;

void addCodeShape(Arguments& arguments) {
  // -O1 without its passes is the source's own accesses, but with lifetime markers and without optnone.
  arguments.insert(arguments.end(),
                   {"-triple", "spir64", "-O1", "-disable-llvm-passes", "-relaxed-aliasing",
                    "-no-enable-noundef-analysis", "-ffp-contract=on", "-cl-fp32-correctly-rounded-divide-sqrt",
                    "-debug-info-kind=limited", "-dwarf-version=4", "-fdebug-compilation-dir=."});
}

void addDiagnostics(Arguments& arguments) {
  arguments.insert(arguments.end(), {"-ferror-limit", "50", "-disable-pragma-debug-crash"});
  // Vendors' compilers are mostly older versions of Clang, which only warned of these.
  for (const char* name : {"incompatible-pointer-types", "int-conversion", "implicit-int", "return-mismatch"})
    arguments.push_back(fmt::format("-Wno-error={}", name));
}

void addLanguage(Arguments& arguments, unsigned version, const Dialect& dialect) {
  arguments.insert(arguments.end(),
                   {"-x", "cl", fmt::format("-cl-std=CL{}.{}", version / 100, version % 100 / 10),
                    "-finclude-default-header", "-nostdsysteminc", "-nobuiltininc", "-internal-isystem",
                    builtInHeaderDirectory, "-D__OPENCL_VERSION__=300", "-D__IMAGE_SUPPORT__=1", "-D__CLARIFY__=1",
                    "-U__SPIR__", "-U__SPIR", "-U__SPIR64__", "-U__SPIR64"});

  std::string enabled = "-cl-ext=-all";
  for (const language::NamedVersion& extension : language::extensions) {
    if (llvm::is_contained(dialect.lacking, extension.name))
      continue;
    enabled += fmt::format(",+{}", extension.name);
    // Clang defines only the macros of extensions that it knows in this version of the language.
    arguments.push_back(fmt::format("-D{}=1", extension.name));
  }
  for (const language::NamedVersion& feature : language::features)
    if (!llvm::is_contained(dialect.lacking, feature.name))
      enabled += fmt::format(",+{}", feature.name);
  if (version < 120)
    enabled += ",+cl_clang_storage_class_specifiers";
  arguments.insert(arguments.end(), {enabled, "-include", leniencyHeaderPath});
  // Before 3.0 nothing but cl_khr_subgroups declares sub-groups, and that also promises independent progress.
  if (version == 200)
    arguments.emplace_back("-D__opencl_c_subgroups=1");
  arguments.emplace_back("-D__opencl_subgroup_builtins=1");

  for (const std::string& name : dialect.undefined)
    arguments.push_back("-U" + name);
  arguments.insert(arguments.end(), {"-include", dialectHeaderPath});
}

} // namespace

Arguments clangArguments(const CompileOptions& options, const Dialect& dialect) {
  Arguments arguments;
  addCodeShape(arguments);
  addDiagnostics(arguments);
  addLanguage(arguments, options.languageVersion, dialect);
  if (!options.declareAllBuiltIns)
    arguments.emplace_back("-fdeclare-opencl-builtins");
  if (options.finiteMath)
    arguments.insert(arguments.end(), {"-U__FINITE_MATH_ONLY__", "-D__FINITE_MATH_ONLY__=1"});
  arguments.insert(arguments.end(), options.clangArguments.begin(), options.clangArguments.end());
  // Embedded headers lie beside the source, in the working directory, and must be found first.
  arguments.emplace_back("-I.");
  for (const std::string& directory : options.includeDirectories)
    arguments.insert(arguments.end(), {"-I", directory});
  arguments.emplace_back(mainSourceName);
  return arguments;
}

} // namespace clarify::compiler

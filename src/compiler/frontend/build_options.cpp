#include "compiler/frontend/build_options.hpp"

#include "support/option_words.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace clarify::compiler {
namespace {

using llvm::createStringError;
using llvm::StringRef;

llvm::Expected<std::vector<std::string>> splitWords(StringRef text) {
  auto [words, spellings, hasOpenQuote] = splitOptions(text);
  if (hasOpenQuote)
    return createStringError("the quote in the option '" + (words.empty() ? "" : words.back()) + "' is never closed");
  return words;
}

/// These allow results that differ from the exact ones, and never demand them.
bool isPermission(StringRef option) {
  return llvm::is_contained({"-cl-denorms-are-zero", "-cl-no-signed-zeros", "-cl-no-signed-zeroes", "-cl-mad-enable",
                             "-cl-unsafe-math-optimizations", "-cl-finite-math-only", "-cl-fast-relaxed-math",
                             "-cl-no-subgroup-ifp", "-cl-strict-aliasing"},
                            option);
}

/// Asks for what every build gets anyway, or for a choice that is the back end's own.
bool isRedundant(StringRef option) {
  return llvm::is_contained({"-cl-opt-disable", "-cl-fp32-correctly-rounded-divide-sqrt", "-g", "-g0",
                             "-gline-tables-only", "-O", "-O0", "-O1", "-O2", "-O3", "-O4", "-O5", "-Og", "-Os", "-Oz",
                             "-Ofast"},
                            option);
}

bool isAnotherVendors(StringRef option) {
  constexpr const char* prefixes[] = {"-cl-nv-",
                                      "-nv-",
                                      "-cl-intel-",
                                      "-cl-amd-",
                                      "-cl-arm-",
                                      "-cl-qcom-",
                                      "-qcom-",
                                      "-fbin-",
                                      "-fno-bin-",
                                      "-ze-",
                                      "-save-temps",
                                      "-cl-auto-vectorize-",
                                      "-auto-prefetch-level=",
                                      "-frontend="};
  return llvm::any_of(prefixes, [&](StringRef prefix) { return option.starts_with(prefix); }) ||
         llvm::is_contained({"-legacy", "-profiling", "-fper-pointer-uav"}, option);
}

/// Its value is the next word. Intel's `-s` names the source for a debugger.
bool isAnotherVendorsWithValue(StringRef option) {
  return llvm::is_contained({"-cl-nv-arch", "-cl-nv-maxrregcount", "-cl-nv-opt-level", "-s"}, option);
}

llvm::Expected<unsigned> parseLanguageVersion(StringRef name) {
  const unsigned version = llvm::StringSwitch<unsigned>(name)
                               .CaseLower("cl1.0", 100)
                               .CaseLower("cl1.1", 110)
                               .CaseLower("cl1.2", 120)
                               .CaseLower("cl2.0", 200)
                               .CaseLower("cl3.0", 300)
                               .Default(0);
  if (version == 0)
    return createStringError("-cl-std=" + name + " is not one of CL1.0, CL1.1, CL1.2, CL2.0 and CL3.0");
  return version;
}

llvm::Error applyFlag(StringRef option, CompileOptions& options) {
  if (option.consume_front("-cl-std="))
    return parseLanguageVersion(option).moveInto(options.languageVersion);

  if (option == "-cl-uniform-work-group-size") {
    options.uniformGroups = true;
  } else if (option == "-cl-kernel-arg-info") {
    options.parameterInfo = true;
  } else if (option == "-cl-denorms-are-zero") {
    options.flushDenormals = true;
  } else if (option == "-cl-finite-math-only") {
    options.finiteMath = true;
  } else if (option == "-cl-fast-relaxed-math") {
    options.finiteMath = true;
    options.clangArguments.emplace_back("-D__FAST_RELAXED_MATH__=1");
  } else if (option == "-cl-single-precision-constant" || option == "-w" || option.starts_with("-W")) {
    options.clangArguments.push_back(option.str());
  } else if (!isPermission(option) && !isRedundant(option) && !isAnotherVendors(option)) {
    return createStringError("'" + option + "' is not a build option");
  }
  return llvm::Error::success();
}

} // namespace

llvm::Expected<CompileOptions> parseCompileOptions(StringRef text, unsigned defaultVersion) {
  std::vector<std::string> words;
  if (llvm::Error error = splitWords(text).moveInto(words))
    return error;

  CompileOptions options{.languageVersion = defaultVersion};
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (isAnotherVendorsWithValue(*word) && word + 1 != words.end()) {
      ++word;
      continue;
    }
    const std::string flag = word->substr(0, 2);
    if (flag != "-D" && flag != "-U" && flag != "-I") {
      if (llvm::Error error = applyFlag(*word, options))
        return error;
      continue;
    }
    std::string value = word->substr(2);
    if (value.empty()) {
      if (++word == words.end())
        return createStringError("the option " + flag + " has no value after it");
      value = *word;
    }
    if (flag == "-I")
      options.includeDirectories.push_back(value);
    else
      options.clangArguments.push_back(flag + value);
  }
  return options;
}

llvm::Expected<LinkOptions> parseLinkOptions(StringRef text) {
  std::vector<std::string> words;
  if (llvm::Error error = splitWords(text).moveInto(words))
    return error;

  for (const std::string& word : words)
    if (word != "-create-library" && word != "-enable-link-options" && word != "-cl-kernel-arg-info" &&
        !isPermission(word) && !isRedundant(word) && !isAnotherVendors(word))
      return createStringError("'" + word + "' is not a link option");

  const LinkOptions options{.createLibrary = llvm::is_contained(words, "-create-library")};
  if (!options.createLibrary && llvm::is_contained(words, "-enable-link-options"))
    return createStringError("-enable-link-options needs -create-library");
  return options;
}

} // namespace clarify::compiler

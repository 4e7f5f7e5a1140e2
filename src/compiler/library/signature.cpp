#include "compiler/library/signature.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

namespace clarify::compiler {
namespace {

/// Reads the demangler's spelling, such as "unsigned int vector[4] const AS1*".
ParameterType parseParameter(llvm::StringRef text) {
  ParameterType type;
  for (llvm::StringRef word : llvm::split(text.rtrim('*'), ' ')) {
    if (word.consume_front("vector[")) {
      word.consumeInteger(10, type.width);
    } else if (word.starts_with("ocl_image")) {
      const auto [kind, access] = word.rsplit('_');
      type.element = access == "ro" || access == "wo" || access == "rw" ? kind : word;
    } else if (word != "const" && word != "volatile" && word != "_Atomic" && !word.starts_with("AS")) {
      type.element += (type.element.empty() ? "" : " ") + word.str();
    }
  }
  return type;
}

} // namespace

Signature parseSignature(llvm::StringRef mangledName) {
  const std::string demangled = llvm::demangle(mangledName);
  const auto [name, parameters] = llvm::StringRef(demangled).rtrim(')').split('(');
  Signature signature{.name = name.str()};
  if (parameters.empty())
    return signature;
  for (const llvm::StringRef text : llvm::split(parameters, ", ")) {
    ParameterType& parameter = signature.parameters.emplace_back(parseParameter(text));
    parameter.isLocalEnd = name.starts_with("async_") && text.contains("AS3");
  }
  return signature;
}

} // namespace clarify::compiler

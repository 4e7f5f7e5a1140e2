#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <string>

namespace clarify::compiler {

/// What tells overloads of a built-in apart, less qualifiers, an image's access, and address spaces other than an
/// asynchronous copy's local one. So a `volatile global uint4*` has the element "unsigned int" and the width 4.
struct ParameterType {
  std::string element;
  unsigned width = 1;
  bool isLocalEnd = false;

  bool isSigned() const { return !element.starts_with("unsigned"); }
  bool operator==(const ParameterType&) const = default;
};

struct Signature {
  std::string name;
  llvm::SmallVector<ParameterType, 4> parameters;

  bool operator==(const Signature&) const = default;
};

/// A name that is not mangled gives no parameters.
Signature parseSignature(llvm::StringRef mangledName);

} // namespace clarify::compiler

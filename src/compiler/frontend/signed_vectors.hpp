#pragma once

#include <map>
#include <tuple>

namespace clang {
class FunctionDecl;
} // namespace clang

namespace llvm {
class Module;
} // namespace llvm

namespace clarify::compiler {

/// Marks the `+`, `-` or `*` of vectors of `int` or `long`.
inline constexpr const char* signedVectorMetadata = "clarify.signed";

/// Clang's code says of a scalar operation whether it is signed, but not of a vector's. This carries that over from the
/// syntax tree by the operator's place. A macro with both kinds of one operator counts as unsigned.
class SignedVectors {
public:
  void collect(const clang::FunctionDecl& function);
  void mark(llvm::Module& module) const;

private:
  /// By line, column and LLVM's opcode.
  std::map<std::tuple<unsigned, unsigned, unsigned>, bool> isSigned_;
};

} // namespace clarify::compiler

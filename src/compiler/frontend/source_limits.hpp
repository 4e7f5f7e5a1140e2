#pragma once

#include <clang/Basic/Diagnostic.h>
#include <clang/Lex/Token.h>

namespace clarify::compiler {

/// Watches the parser's tokens, and ends the source with an error where it would exhaust Clang's stack, memory or time.
/// The parser recurses once per level of nesting, and later phases once per operator of an expression.
class SourceLimits {
public:
  explicit SourceLimits(clang::DiagnosticsEngine& diagnostics) : diagnostics_(diagnostics) {}

  void operator()(const clang::Token& token);

private:
  void countOperators(const clang::Token& token);
  void refuse(const clang::Token& token, const llvm::Twine& message);

  clang::DiagnosticsEngine& diagnostics_;
  const char* stackStart_ = static_cast<const char*>(__builtin_frame_address(0));
  unsigned tokens_ = 0;
  unsigned operators_ = 0; ///< In the present statement, or element of an initialiser.
  int openParentheses_ = 0;
  bool afterEqual_ = false;
  bool inInitializer_ = false;
  bool refused_ = false;
};

} // namespace clarify::compiler

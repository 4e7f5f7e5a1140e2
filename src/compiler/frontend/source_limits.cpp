#include "compiler/frontend/source_limits.hpp"

#include "compiler/frontend/sheltered_run.hpp"

namespace clarify::compiler {
namespace {

namespace tok = clang::tok;

constexpr unsigned maxTokens = 30'000'000;
constexpr unsigned maxOperators = 20'000;
constexpr std::ptrdiff_t maxParserStackBytes = shelteredStackBytes / 8;

} // namespace

void SourceLimits::operator()(const clang::Token& token) {
  countOperators(token);
  if (++tokens_ > maxTokens)
    refuse(token, "the program has more than " + llvm::Twine(maxTokens) + " tokens once its macros are expanded");
  if (operators_ > maxOperators)
    refuse(token, "this statement has more than " + llvm::Twine(maxOperators) + " operators");
  if (stackStart_ - static_cast<const char*>(__builtin_frame_address(0)) > maxParserStackBytes)
    refuse(token, "this statement is nested too deeply");
  // A fatal error only silences the parser. The token is the parser's own, so this stops it.
  if (refused_)
    const_cast<clang::Token&>(token).setKind(tok::eof);
}

void SourceLimits::countOperators(const clang::Token& token) {
  if (token.isOneOf(tok::semi, tok::l_brace)) {
    operators_ = 0;
    inInitializer_ = token.is(tok::l_brace) && (inInitializer_ || afterEqual_);
  } else if (token.isOneOf(tok::l_paren, tok::r_paren)) {
    openParentheses_ += token.is(tok::l_paren) ? 1 : -1;
  } else if (token.is(tok::comma) && inInitializer_ && openParentheses_ == 0) {
    operators_ = 0;
  } else if (tok::getPunctuatorSpelling(token.getKind()) && !token.isOneOf(tok::l_square, tok::r_square, tok::period)) {
    ++operators_;
  }
  afterEqual_ = token.is(tok::equal);
}

void SourceLimits::refuse(const clang::Token& token, const llvm::Twine& message) {
  if (!std::exchange(refused_, true))
    diagnostics_.Report(token.getLocation(), diagnostics_.getCustomDiagID(clang::DiagnosticsEngine::Fatal, "%0"))
        << message.str();
}

} // namespace clarify::compiler

#include "diagnose/reduce/layout.hpp"

#include <algorithm>

namespace clarify::reduce {
namespace {

constexpr std::size_t lineWidth = 100;
constexpr std::size_t deepestIndent = 20;

bool needsSpace(const Token& previous, const Token& token) {
  if (previous.isAnyOf({"(", "["}) || token.isAnyOf({")", "]", ",", ";"}))
    return false;
  return token.afterSpace || previous.isAnyOf({",", ";"}) || wouldMerge(previous, token);
}

/// Breaks lines at statements and at the braces of blocks, but not at those of initialisers.
class Layout {
public:
  void add(const Token& token, const Token* next) {
    if (token.kind == Token::Kind::Directive) {
      endLine();
      text_ += token.text + '\n';
      return;
    }
    bool opensBlock = token == "{" && nesting_ == 0 && (previous_ == nullptr || *previous_ != "=");
    bool closesBlock = token == "}" && nesting_ == 0 && depth_ > 0;
    if (closesBlock) {
      endLine();
      depth_--;
    }
    append(token, opensBlock);
    if (opensBlock)
      depth_++;
    else if (token.isAnyOf({"(", "[", "{"}))
      nesting_++;
    else if (token.isAnyOf({")", "]", "}"}) && nesting_ > 0)
      nesting_--;
    bool lineGoesOn = next != nullptr && !next->startsLine && (depth_ == 0 || next->isAnyOf({"else", "while", ";"}));
    if (opensBlock || (token == ";" && nesting_ == 0) || (closesBlock && !lineGoesOn))
      endLine();
    if (closesBlock && depth_ == 0 && !lineGoesOn && next != nullptr)
      text_ += '\n';
  }

  std::string finish() {
    endLine();
    return std::move(text_);
  }

private:
  void append(const Token& token, bool spaced) {
    spaced = spaced || (previous_ != nullptr && needsSpace(*previous_, token));
    // A macro's call may be a whole definition, with no semicolon to end it.
    bool followsCall = token.startsLine && token.isWord() && nesting_ == 0 && previous_ != nullptr && *previous_ == ")";
    bool continues = followsCall || (spaced && line_.size() + token.text.size() >= lineWidth);
    if (continues)
      endLine();
    if (line_.empty())
      line_.assign(2 * std::min(depth_, deepestIndent) + (continues && depth_ + nesting_ > 0 ? 2 : 0), ' ');
    else if (spaced)
      line_ += ' ';
    line_ += token.text;
    previous_ = &token;
  }

  void endLine() {
    if (!line_.empty())
      text_ += line_ + '\n';
    line_.clear();
  }

  std::string text_;
  std::string line_;
  const Token* previous_ = nullptr;
  std::size_t depth_ = 0;   ///< Of blocks.
  std::size_t nesting_ = 0; ///< Of brackets within a statement.
};

} // namespace

std::string layOut(std::span<const Token> tokens) {
  Layout layout;
  for (std::size_t at = 0; at < tokens.size(); at++)
    layout.add(tokens[at], at + 1 < tokens.size() ? &tokens[at + 1] : nullptr);
  return layout.finish();
}

} // namespace clarify::reduce

#include "support/tokens.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace clarify {
namespace {

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isWordPart(char c) { return c < 0 || std::isalnum(c) != 0 || c == '_' || c == '$'; }

std::string withoutSplices(std::string_view source) {
  if (source.starts_with("\xEF\xBB\xBF"))
    source.remove_prefix(3);
  std::string text;
  for (std::size_t at = 0; at < source.size(); at++) {
    std::size_t next = source[at] == '\\' ? source.find_first_not_of(" \t\r", at + 1) : source.size();
    if (next < source.size() && source[next] == '\n')
      at = next;
    else
      text += source[at];
  }
  return text;
}

std::size_t numberLength(std::string_view text) {
  auto isExponentSign = [&](std::size_t at) {
    return (text[at] == '+' || text[at] == '-') && std::string_view("eEpP").find(text[at - 1]) != std::string::npos;
  };
  std::size_t length = 1;
  while (length < text.size() && (isWordPart(text[length]) || text[length] == '.' || isExponentSign(length)))
    length++;
  return length;
}

/// A quote that its line does not close, as in `#error don't`, stands alone.
std::size_t quotedLength(std::string_view text) {
  for (std::size_t at = 1; at < text.size() && text[at] != '\n'; at += text[at] == '\\' ? 2 : 1)
    if (text[at] == text[0])
      return at + 1;
  return 1;
}

std::size_t punctuatorLength(std::string_view text) {
  static constexpr std::array<std::string_view, 25> longer = {
      "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&",
      "||",  "+=",  "-=",  "*=", "/=", "%=", "&=", "|=", "^=", "##", "//", "/*"};
  const auto* found = std::ranges::find_if(longer, [&](std::string_view known) { return text.starts_with(known); });
  return found != longer.end() ? found->size() : 1;
}

Token firstToken(std::string_view text) {
  auto take = [&](Token::Kind kind, std::size_t length) { return Token{kind, std::string(text.substr(0, length))}; };
  if (isDigit(text[0]) || (text[0] == '.' && text.size() > 1 && isDigit(text[1])))
    return take(Token::Kind::Number, numberLength(text));
  if (isWordPart(text[0]))
    return take(Token::Kind::Word, std::ranges::find_if_not(text, isWordPart) - text.begin());
  if (text[0] == '"' || text[0] == '\'')
    return take(Token::Kind::Quoted, quotedLength(text));
  return take(Token::Kind::Punctuator, punctuatorLength(text));
}

/// The length of the white space or comment that begins the text. The end of a line is not part of a comment.
std::size_t gapLength(std::string_view text) {
  if (text.starts_with("//"))
    return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*"))
    return std::min(text.find("*/", 2), text.size() - 2) + 2;
  return text[0] >= 0 && text[0] <= ' ' ? 1 : 0;
}

} // namespace

bool Token::isAnyOf(std::initializer_list<std::string_view> texts) const {
  return std::ranges::find(texts, text) != texts.end();
}

Tokens tokenize(std::string_view source) {
  std::string text = withoutSplices(source);
  Tokens tokens;
  bool afterSpace = false;
  bool startsLine = true;
  for (std::string_view rest = text; !rest.empty();) {
    if (std::size_t gap = gapLength(rest)) {
      afterSpace = true;
      startsLine = startsLine || rest[0] == '\n' || rest[0] == '\r';
      rest.remove_prefix(gap);
      continue;
    }
    Token token = firstToken(rest);
    rest.remove_prefix(token.text.size());
    if (!startsLine && tokens.back().kind == Token::Kind::Directive)
      tokens.back().text += (afterSpace ? " " : "") + token.text;
    else
      tokens.push_back({startsLine && token == "#" ? Token::Kind::Directive : token.kind, std::move(token.text),
                        afterSpace, startsLine});
    afterSpace = startsLine = false;
  }
  return tokens;
}

Tokens directiveTokens(const Token& token) {
  return token.kind == Token::Kind::Directive ? tokenize(std::string_view(token.text).substr(1)) : Tokens();
}

bool wouldMerge(const Token& first, const Token& second) { return firstToken(first.text + second.text) != first.text; }

} // namespace clarify

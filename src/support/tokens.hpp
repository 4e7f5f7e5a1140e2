#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clarify {

/// A token of OpenCL C before preprocessing. A whole directive is one token.
struct Token {
  enum class Kind : std::uint8_t { Word, Number, Quoted, Punctuator, Directive };

  Kind kind = Kind::Punctuator;
  std::string text;
  bool afterSpace = false;
  bool startsLine = false;

  bool operator==(std::string_view other) const { return text == other; }
  bool isWord() const { return kind == Kind::Word; }
  bool isAnyOf(std::initializer_list<std::string_view> texts) const;
};

using Tokens = std::vector<Token>;

/// Accepts any bytes. Comments and line splices are dropped.
Tokens tokenize(std::string_view source);

/// The tokens of a directive after its `#`, or none for any other token.
Tokens directiveTokens(const Token& token);

/// Whether the two would be read otherwise with no space between them.
bool wouldMerge(const Token& first, const Token& second);

} // namespace clarify

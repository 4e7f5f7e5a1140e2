#pragma once

#include <cctype>
#include <string>
#include <string_view>
#include <vector>

namespace clarify {

struct OptionWords {
  std::vector<std::string> words;
  bool hasOpenQuote = false; ///< In the last word.
};

/// Splits build options at white space, as a shell does, except that `-DLETTER='a'` keeps its quotes and `C:\dir` its
/// backslash.
inline OptionWords splitOptions(std::string_view text) {
  std::vector<std::string> words(1);
  char openQuote = 0;
  for (; !text.empty(); text.remove_prefix(1)) {
    std::string& word = words.back();
    const char c = text[0];
    if (c == '\\' && text.substr(1, 1).find_first_of("\"' ") == 0) {
      text.remove_prefix(1);
      word += text[0];
    } else if (openQuote && c == openQuote) {
      openQuote = 0;
    } else if (!openQuote && (c == '"' || (c == '\'' && (word.empty() || word == "-I" || word == "-D")))) {
      openQuote = c;
    } else if (!openQuote && std::isspace(static_cast<unsigned char>(c))) {
      words.emplace_back();
    } else {
      word += c;
    }
  }
  std::erase(words, "");
  return {std::move(words), openQuote != 0};
}

} // namespace clarify

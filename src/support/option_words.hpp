#pragma once

#include <cctype>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clarify {

struct OptionWords {
  std::vector<std::string> words;
  std::vector<std::string> spellings; ///< Of each word, with its quotes and backslashes.
  bool hasOpenQuote = false;          ///< In the last word.
};

/// Splits build options at white space, as a shell does, except that `-DLETTER='a'` keeps its quotes and `C:\dir` its
/// backslash.
inline OptionWords splitOptions(std::string_view text) {
  OptionWords options;
  std::string word;
  const char* start = text.data();
  const auto endWord = [&] {
    if (!word.empty()) {
      options.words.push_back(std::exchange(word, {}));
      options.spellings.emplace_back(start, text.data());
    }
  };
  char openQuote = 0;
  for (; !text.empty(); text.remove_prefix(1)) {
    const char c = text[0];
    if (c == '\\' && text.substr(1, 1).find_first_of("\"' ") == 0) {
      text.remove_prefix(1);
      word += text[0];
    } else if (openQuote && c == openQuote) {
      openQuote = 0;
    } else if (!openQuote && (c == '"' || (c == '\'' && (word.empty() || word == "-I" || word == "-D")))) {
      openQuote = c;
    } else if (!openQuote && std::isspace(static_cast<unsigned char>(c))) {
      endWord();
      start = text.data() + 1;
    } else {
      word += c;
    }
  }
  endWord();
  options.hasOpenQuote = openQuote != 0;
  return options;
}

/// Takes each `-Xvalue` or `-X value` out of the options, and returns the values.
inline std::vector<std::string> takeOptions(std::string& options, std::string_view flag) {
  const OptionWords split = splitOptions(options);
  std::vector<std::string> values;
  options.clear();
  for (std::size_t at = 0; at < split.words.size(); ++at) {
    if (!split.words[at].starts_with(flag))
      options.append(options.empty() ? "" : " ").append(split.spellings[at]);
    else if (split.words[at] != flag)
      values.push_back(split.words[at].substr(flag.size()));
    else if (++at < split.words.size())
      values.push_back(split.words[at]);
  }
  return values;
}

} // namespace clarify

#include "support/definitions.hpp"

#include "support/option_words.hpp"

namespace clarify {
namespace {

bool hasParameters(const Tokens& body) { return !body.empty() && body[0] == "(" && !body[0].afterSpace; }

std::string spell(const Tokens& tokens) {
  std::string text;
  for (const Token& token : tokens)
    text.append(token.afterSpace && !text.empty() ? " " : "").append(token.text);
  return text;
}

} // namespace

Definitions::Definitions(std::string options) {
  for (std::string definition : takeOptions(options, "-D")) {
    if (std::size_t sign = definition.find('='); sign != std::string::npos)
      definition[sign] = ' ';
    follow({Token::Kind::Directive, "#define " + definition});
  }
}

void Definitions::follow(const Token& token) {
  if (Tokens words = directiveTokens(token); words.size() > 1 && words[0] == "define")
    bodies_.try_emplace(words[1].text, words.begin() + 2, words.end());
}

std::string Definitions::fileIncludedBy(const Token& token) const {
  constexpr int mostRounds = 16;
  constexpr std::size_t longestPath = 4096;
  Tokens words = directiveTokens(token);
  if (words.empty() || words[0] != "include")
    return {};
  std::string operand = spell({words.begin() + 1, words.end()});
  for (int round = 0; round < mostRounds && operand.size() < longestPath; ++round) {
    if (operand.starts_with('"') || operand.starts_with('<'))
      return operand.substr(1, operand.find_first_of("\">", 1) - 1);
    std::string expanded;
    for (const Token& word : tokenize(operand)) {
      auto macro = bodies_.find(word.text);
      if (macro == bodies_.end())
        expanded += word.isAnyOf({"(", ")"}) ? "" : word.text;
      else if (!hasParameters(macro->second) && expanded.size() < longestPath)
        expanded += spell(macro->second);
    }
    if (expanded == operand)
      break;
    operand = std::move(expanded);
  }
  return operand;
}

} // namespace clarify

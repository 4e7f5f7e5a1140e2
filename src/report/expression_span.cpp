#include "report/expression_span.hpp"

#include <algorithm>
#include <cctype>

namespace clarify::report {
namespace {

bool isOneOf(char character, std::string_view set) { return set.find(character) != std::string_view::npos; }

bool isWordCharacter(char character) {
  auto byte = static_cast<unsigned char>(character);
  return std::isalnum(byte) != 0 || byte == '_' || byte >= 0x80;
}

/// Positions are between characters. Outside the line there are only NULs.
class Scanner {
public:
  explicit Scanner(std::string_view line) : line_(line) {}

  char at(std::size_t position) const { return position < line_.size() ? line_[position] : '\0'; }

  std::size_t skip(std::size_t position, std::string_view set) const {
    return std::min(line_.find_first_not_of(set, position), line_.size());
  }

  std::size_t skipBlanksBack(std::size_t position) const {
    while (isOneOf(at(position - 1), " \t"))
      --position;
    return position;
  }

  /// The end of the postfix expression that continues at `position`.
  std::size_t operandEnd(std::size_t position) const {
    while (true) {
      if (isWordCharacter(at(position)) || at(position) == '.')
        ++position;
      else if (at(position) == '-' && at(position + 1) == '>')
        position += 2;
      else if (isOneOf(at(position), "(["))
        position = groupEnd(position);
      else
        return position;
    }
  }

  /// The start of the postfix expression that reaches `position`.
  std::size_t operandBegin(std::size_t position) const {
    while (true) {
      if (isWordCharacter(at(position - 1)) || at(position - 1) == '.')
        --position;
      else if (at(position - 1) == '>' && at(position - 2) == '-')
        position -= 2;
      else if (isOneOf(at(position - 1), ")]"))
        position = groupBegin(position);
      else
        return position;
    }
  }

  bool operandEndsAt(std::size_t position) const {
    std::size_t begin = operandBegin(position);
    std::string_view operand = line_.substr(begin, position - begin);
    bool isCondition = operand.starts_with("if(") || operand.starts_with("for(") || operand.starts_with("while(");
    if (operand.starts_with('(')) {
      std::string_view before = line_.substr(0, skipBlanksBack(begin));
      isCondition = before.ends_with("if") || before.ends_with("for") || before.ends_with("while");
    }
    return !operand.empty() && !isCondition && operand != "return" && operand != "else";
  }

private:
  static int nesting(char character) { return isOneOf(character, "([") ? 1 : isOneOf(character, ")]") ? -1 : 0; }

  std::size_t groupEnd(std::size_t position) const {
    for (int depth = nesting(at(position++)); depth > 0 && position < line_.size();)
      depth += nesting(at(position++));
    return position;
  }

  std::size_t groupBegin(std::size_t position) const {
    for (int depth = nesting(at(--position)); depth < 0 && position > 0;)
      depth += nesting(at(--position));
    return position;
  }

  std::string_view line_;
};

Span aroundOperator(const Scanner& scanner, std::string_view token, std::size_t offset) {
  std::size_t leftEnd = scanner.skipBlanksBack(offset);
  std::size_t rightEnd = scanner.operandEnd(scanner.skip(offset + token.size(), " \t*&-~!"));
  if (!scanner.operandEndsAt(leftEnd))
    return {offset, rightEnd};
  std::size_t leftBegin = scanner.operandBegin(leftEnd);
  if (token == "++" || token == "--")
    return {leftBegin, offset + token.size()};
  bool assigns = token.ends_with('=') && token != "==" && token != "!=" && token != "<=" && token != ">=";
  if (!assigns)
    return {leftBegin, rightEnd};
  while (scanner.at(leftBegin - 1) == '*')
    --leftBegin;
  return {leftBegin, leftEnd};
}

} // namespace

Span expressionAround(std::string_view line, std::size_t offset) {
  Scanner scanner(line);
  std::size_t operatorEnd = scanner.skip(offset, "+-*/%&|^<>=!~");
  std::string_view token = line.substr(offset, operatorEnd - offset);
  if (token.find('=') != std::string_view::npos)
    token = token.substr(0, token.rfind('=') + 1);

  Span span{scanner.operandBegin(offset), scanner.operandEnd(offset)};
  if (!token.empty() && token != "->")
    span = aroundOperator(scanner, token, offset);
  else if (scanner.at(offset - 1) == ')' && isWordCharacter(scanner.at(offset)))
    span.begin = offset; // What comes before is a cast or a condition.
  return span.begin < span.end ? span : Span{offset, offset + 1};
}

} // namespace clarify::report

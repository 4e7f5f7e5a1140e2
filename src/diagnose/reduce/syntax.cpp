#include "diagnose/reduce/syntax.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace clarify::reduce {
namespace {

using Kind = Statement::Kind;

/// What is nested deeper is taken as flat text, which bounds the recursion.
constexpr unsigned deepestStatement = 200;

std::vector<std::size_t> matchBrackets(const Tokens& tokens) {
  std::vector<std::size_t> after(tokens.size());
  std::iota(after.begin(), after.end(), 1);
  std::vector<std::size_t> open;
  for (std::size_t at = 0; at < tokens.size(); at++) {
    if (tokens[at].isAnyOf({"(", "[", "{"})) {
      open.push_back(at);
    } else if (tokens[at].isAnyOf({")", "]", "}"}) && !open.empty()) {
      after[open.back()] = at + 1;
      open.pop_back();
    }
  }
  return after;
}

bool isAttribute(const Token& token) { return token.isAnyOf({"__attribute__", "__attribute"}); }

/// By convention, and because nothing else can end a line with a call and no semicolon.
bool looksLikeMacro(const Token& token) {
  return token.isWord() && std::ranges::none_of(token.text, [](char c) { return c >= 'a' && c <= 'z'; });
}

Tokens withoutTrailingCommas(Tokens tokens) {
  Tokens kept;
  for (Token& token : tokens) {
    if (token.isAnyOf({")", ";"}) && !kept.empty() && kept.back() == ",")
      kept.pop_back();
    kept.push_back(std::move(token));
  }
  return kept;
}

} // namespace

Syntax::Syntax(std::string_view source) : tokens_(tokenize(source)), after_(matchBrackets(tokens_)) {
  topLevel_ = parseAll(whole(), 0);
  index(topLevel_);
}

void Syntax::index(const std::vector<Statement>& statements) {
  for (const Statement& statement : statements) {
    statements_.push_back(&statement);
    index(statement.children);
  }
}

std::vector<Statement> Syntax::parseAll(Span span, unsigned depth) const {
  std::vector<Statement> statements;
  for (; span.begin < span.end; span.begin = statements.back().span.end)
    statements.push_back(parse(span, depth));
  return statements;
}

Statement Syntax::parse(Span span, unsigned depth) const {
  const Token& first = (*this)[span.begin];
  if (span.begin >= span.end || depth > deepestStatement)
    return {.span = span, .depth = depth};
  if (first.kind == Token::Kind::Directive)
    return {.kind = Kind::Directive, .span = {span.begin, span.begin + 1}, .depth = depth};
  if (Span block = {span.begin, after(span.begin)}; first == "{" && block.size() > 1)
    return {.kind = Kind::Block, .span = block, .depth = depth, .children = parseAll(block.inside(), depth + 1)};
  if (first == "do" || (first.isAnyOf({"if", "for", "while", "switch"}) && parenthesized(span.begin + 1)))
    return parseControl(span, depth);
  return parseSimple(span, depth);
}

Statement Syntax::parseControl(Span span, unsigned depth) const {
  Statement control = {.kind = Kind::Control, .span = {span.begin, span.begin + 1}, .depth = depth};
  auto addBody = [&](std::size_t begin) {
    control.children.push_back(parse({begin, span.end}, depth + 1));
    control.span.end = control.children.back().span.end;
  };
  const Token& keyword = (*this)[span.begin];
  if (keyword == "do") {
    addBody(span.begin + 1);
    control.span.end = std::min(find({control.span.end, span.end}, {";"}) + 1, span.end);
    return control;
  }
  control.head = *parenthesized(span.begin + 1);
  addBody(control.head.end + 1);
  if (keyword == "if" && (*this)[control.span.end] == "else")
    addBody(control.span.end + 1);
  return control;
}

Statement Syntax::parseSimple(Span span, unsigned depth) const {
  const Token& first = (*this)[span.begin];
  bool isLabel = first == "case" || (first.isWord() && (*this)[span.begin + 1] == ":");
  std::optional<Span> parameters;
  bool isExpression = false;
  std::size_t at = span.begin;
  for (; at < span.end && (*this)[at] != (isLabel ? ":" : ";"); at = after(at)) {
    const Token& token = (*this)[at];
    isExpression = isExpression || token.isAnyOf({"=", "return"});
    if (token == "{" && parameters && !isExpression) {
      Statement body = parse({at, span.end}, depth + 1);
      Span whole = {span.begin, body.span.end};
      return {depth == 0 ? Kind::Function : Kind::Control, whole, *parameters, depth, {std::move(body)}};
    }
    if (token.isWord() && !isAttribute(token) && parenthesized(at + 1))
      parameters = parenthesized(at + 1);
    if (looksLikeMacro(first) && parameters && at == after(span.begin + 1) && token.startsLine && token != "{")
      return {.span = {span.begin, at}, .depth = depth};
  }
  return {.span = {span.begin, std::min(at + 1, span.end)}, .depth = depth};
}

std::size_t Syntax::find(Span span, std::initializer_list<std::string_view> texts) const {
  while (span.begin < span.end && !(*this)[span.begin].isAnyOf(texts))
    span.begin = after(span.begin);
  return std::min(span.begin, span.end);
}

std::vector<Span> Syntax::split(Span span, std::string_view separator) const {
  std::vector<Span> parts;
  for (std::size_t at = span.begin; at <= span.end && span.size() != 0; at = parts.back().end + 1)
    parts.push_back({at, find({at, span.end}, {separator})});
  return parts;
}

std::vector<std::size_t> Syntax::uses(Span span, std::string_view word) const {
  std::vector<std::size_t> places;
  for (std::size_t at = span.begin; at < span.end; at++)
    if (tokens_[at] == word && !(*this)[at - 1].isAnyOf({".", "->"}))
      places.push_back(at);
  return places;
}

std::optional<Span> Syntax::parenthesized(std::size_t at) const {
  if ((*this)[at] != "(" || after(at) == at + 1)
    return std::nullopt;
  return Span{at, after(at)}.inside();
}

std::optional<Declarator> Syntax::declarator(Span span) const {
  std::size_t equals = find(span, {"="});
  std::optional<Declarator> found;
  for (std::size_t at = span.begin; at < equals; at = after(at)) {
    const Token& token = tokens_[at];
    if (!token.isWord() && !token.isAnyOf({"*", "(", "[", "{"}))
      return std::nullopt;
    if (token.isWord() && !isAttribute(token))
      found = {.name = at, .span = span};
  }
  if (found && equals < span.end)
    found->initializer = {equals + 1, span.end};
  return found;
}

std::vector<Declarator> Syntax::declarators(const Statement& statement) const {
  Span span = statement.span;
  const Token& first = (*this)[span.begin];
  if (statement.kind != Kind::Simple || span.size() < 3 || !first.isWord() || first.isAnyOf({"return", "goto", "case"}))
    return {};
  std::vector<Declarator> all;
  for (Span part : split({span.begin, span.end - 1})) {
    std::optional<Declarator> one = declarator(part);
    if (!one || one->name == span.begin)
      return {};
    all.push_back(*one);
  }
  return all;
}

const Statement* Syntax::function(std::string_view name) const {
  auto found = std::ranges::find_if(topLevel_, [&](const Statement& statement) {
    return statement.kind == Kind::Function && tokens_[statement.name()] == name;
  });
  return found != topLevel_.end() ? &*found : nullptr;
}

std::string Syntax::edited(std::vector<Edit> edits) const {
  std::ranges::sort(edits, [](const Edit& one, const Edit& other) {
    return std::tie(one.span.begin, other.span.end) < std::tie(other.span.begin, one.span.end);
  });
  Tokens result;
  std::size_t done = 0;
  for (Edit& edit : edits) {
    if (edit.span.begin < done)
      continue;
    result.insert(result.end(), tokens_.begin() + done, tokens_.begin() + edit.span.begin);
    if (!edit.replacement.empty()) {
      edit.replacement.front().afterSpace = (*this)[edit.span.begin].afterSpace;
      edit.replacement.front().startsLine = (*this)[edit.span.begin].startsLine;
    }
    std::ranges::move(edit.replacement, std::back_inserter(result));
    done = edit.span.end;
  }
  result.insert(result.end(), tokens_.begin() + done, tokens_.end());
  return layOut(withoutTrailingCommas(std::move(result)));
}

} // namespace clarify::reduce

#include "diagnose/reduce/source_passes.hpp"

#include <algorithm>

namespace clarify::reduce {
namespace {

using Kind = Statement::Kind;

/// In tokens. A definition this short may be copied to any number of uses.
constexpr std::size_t shortBody = 3;
/// A longer initialiser reads better with its variable's name.
constexpr std::size_t longestInlinedValue = 12;

struct Definition {
  std::string name;
  std::optional<std::vector<std::string>> parameters; ///< Nothing if its uses have no parentheses.
  Tokens body;
  Span span;           ///< What to delete.
  Span scope;          ///< Where its uses are.
  bool isText = false; ///< A macro's arguments are put in as they stand.
};

void append(Tokens& tokens, Tokens more, bool afterSpace) {
  if (!more.empty())
    more.front().afterSpace = afterSpace;
  std::ranges::move(more, std::back_inserter(tokens));
}

Tokens grouped(Tokens tokens) {
  if (tokens.size() < 2)
    return tokens;
  Tokens group = tokenize("(");
  append(group, std::move(tokens), false);
  append(group, tokenize(")"), false);
  return group;
}

Tokens substituted(const Syntax& syntax, const Definition& definition, const std::vector<Span>& arguments) {
  Tokens result;
  const std::vector<std::string> names = definition.parameters.value_or(std::vector<std::string>());
  for (std::size_t at = 0; at < definition.body.size(); at++) {
    const Token& token = definition.body[at];
    const Token& previous = at > 0 ? definition.body[at - 1] : token;
    std::size_t index = std::ranges::find(names, token.text) - names.begin();
    Tokens part = {token};
    if (index < arguments.size() && (definition.isText || !previous.isAnyOf({".", "->"})))
      part = definition.isText ? syntax.copy(arguments[index]) : grouped(syntax.copy(arguments[index]));
    if (previous == "##" && !result.empty() && !part.empty()) {
      result.back().text += part.front().text;
      part.erase(part.begin());
    }
    if (token != "##")
      append(result, std::move(part), token.afterSpace);
  }
  return result;
}

void addInlining(const Syntax& syntax, const Definition& definition, Changes& changes) {
  std::vector<std::size_t> uses = syntax.uses(definition.scope, definition.name);
  std::erase_if(uses, [&](std::size_t at) { return definition.span.contains(at); });
  if (uses.empty() || (uses.size() > 1 && definition.body.size() > shortBody))
    return;
  Change change = {{{definition.span}}};
  for (std::size_t use : uses) {
    std::optional<Span> list = definition.parameters ? syntax.parenthesized(use + 1) : std::nullopt;
    std::vector<Span> arguments = syntax.split(list.value_or(Span()));
    if (definition.parameters && (!list || arguments.size() != definition.parameters->size()))
      return;
    Span span = {use, list ? list->end + 1 : use + 1};
    if (!definition.body.empty() && definition.body.back() == "}" && syntax[span.end] == ";" && !definition.isText)
      span.end++;
    change.edits.push_back({span, substituted(syntax, definition, arguments)});
  }
  changes.push_back(std::move(change));
}

std::optional<Definition> macroOf(const Syntax& syntax, const Statement& statement) {
  Tokens words = directiveTokens(syntax[statement.span.begin]);
  if (words.size() < 2 || words[0] != "define")
    return std::nullopt;
  Definition macro = {
      .name = words[1].text, .span = statement.span, .scope = {statement.span.end, syntax.whole().end}, .isText = true};
  auto body = words.begin() + 2;
  if (body != words.end() && *body == "(" && !body->afterSpace) {
    for (macro.parameters.emplace(); body != words.end() && *body != ")"; ++body)
      if (body->isWord())
        macro.parameters->push_back(body->text);
    body += body != words.end() ? 1 : 0;
  }
  macro.body.assign(body, words.end());
  return macro;
}

std::optional<Definition> functionOf(const Syntax& syntax, const Statement& function) {
  Definition definition = {.name = syntax[function.name()].text, .span = function.span, .scope = syntax.whole()};
  definition.parameters.emplace();
  for (Span part : syntax.split(function.head))
    if (std::optional<Declarator> parameter = syntax.declarator(part); parameter && part.size() > 1)
      definition.parameters->push_back(syntax[parameter->name].text);
  const Statement& body = function.children[0];
  if (syntax.uses(body.span, "return").empty())
    definition.body = syntax.copy(body.span);
  else if (body.children.size() == 1 && syntax[body.span.begin + 1] == "return" && body.children[0].span.size() > 2)
    definition.body = grouped(syntax.copy(body.children[0].span.inside()));
  else
    return std::nullopt;
  return definition;
}

/// `type name = value;` or `name = value;`, if the rest of the block only reads the variable.
std::optional<Definition> variableOf(const Syntax& syntax, const Statement& statement, const Statement& block) {
  if (statement.kind != Kind::Simple || statement.span.size() < 4)
    return std::nullopt;
  std::optional<Declarator> variable = syntax.declarator({statement.span.begin, statement.span.end - 1});
  if (!variable || !variable->initializer || variable->initializer->begin != variable->name + 2 ||
      variable->initializer->size() > longestInlinedValue)
    return std::nullopt;
  Definition definition = {.name = syntax[variable->name].text,
                           .body = grouped(syntax.copy(*variable->initializer)),
                           .span = statement.span,
                           .scope = {statement.span.end, block.span.end}};
  for (std::size_t use : syntax.uses(definition.scope, definition.name))
    if (syntax[use + 1].isAnyOf({"=", "+=", "-=", "*=", "/=", "++", "--"}) || syntax[use - 1].isAnyOf({"++", "--"}))
      return std::nullopt;
  return definition;
}

} // namespace

Changes inlineMacros(const Subject& subject) {
  Changes changes;
  for (const Statement* statement : subject.syntax.statements())
    if (std::optional<Definition> macro = macroOf(subject.syntax, *statement))
      addInlining(subject.syntax, *macro, changes);
  return changes;
}

Changes inlineFunctions(const Subject& subject) {
  Changes changes;
  for (const Statement& statement : subject.syntax.topLevel())
    if (statement.kind == Kind::Function && subject.syntax[statement.name()] != subject.kernel)
      if (std::optional<Definition> function = functionOf(subject.syntax, statement))
        addInlining(subject.syntax, *function, changes);
  return changes;
}

Changes inlineVariables(const Subject& subject) {
  Changes changes;
  for (const Statement* block : subject.syntax.statements())
    for (const Statement& statement : block->children)
      if (std::optional<Definition> variable = variableOf(subject.syntax, statement, *block))
        addInlining(subject.syntax, *variable, changes);
  return changes;
}

} // namespace clarify::reduce

#include "diagnose/reduce/source_passes.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace clarify::reduce {
namespace {

using Kind = Statement::Kind;
using Names = std::vector<std::string>;

Change deletion(Span span) { return {{{span}}}; }

/// `struct Tag {...}` declares its tag, and `enum {A, B}` its constants.
void addTypeNames(const Syntax& syntax, Span span, Names& names) {
  std::size_t brace = syntax.find(span, {"{"});
  std::size_t keyword = syntax.find({span.begin, brace}, {"struct", "union", "enum"});
  if (brace == span.end || keyword == brace || syntax[brace - 1] == "=" || syntax.after(brace) == brace + 1)
    return;
  if (brace - 1 != keyword && syntax[brace - 1].isWord())
    names.push_back(syntax[brace - 1].text);
  if (syntax[keyword] == "enum")
    for (Span constant : syntax.split(Span{brace, syntax.after(brace)}.inside()))
      if (constant.size() != 0)
        names.push_back(syntax[constant.begin].text);
}

Names declaredNames(const Syntax& syntax, const Statement& statement) {
  if (statement.kind == Kind::Function)
    return {syntax[statement.name()].text};
  if (Tokens words = directiveTokens(syntax[statement.span.begin]); words.size() > 1)
    return words[0].isAnyOf({"define", "undef"}) ? Names{words[1].text} : Names();
  Names names;
  for (const Declarator& declarator : syntax.declarators(statement))
    if (!syntax[declarator.name].isAnyOf({"struct", "union", "enum"}))
      names.push_back(syntax[declarator.name].text);
  if (statement.kind == Kind::Simple)
    addTypeNames(syntax, statement.span, names);
  return names;
}

void addWords(const Tokens& tokens, Names& words) {
  for (const Token& token : tokens) {
    if (token.isWord())
      words.push_back(token.text);
    for (const Token& inner : directiveTokens(token))
      words.push_back(inner.text);
  }
}

/// The statements that can go without leaving a hole: those of blocks, and those outside functions.
std::vector<const Statement*> listedStatements(const Syntax& syntax) {
  std::vector<const Statement*> listed;
  for (const Statement& statement : syntax.topLevel())
    listed.push_back(&statement);
  for (const Statement* parent : syntax.statements())
    if (parent->kind == Kind::Block)
      for (const Statement& statement : parent->children)
        listed.push_back(&statement);
  return listed;
}

template <typename Visit> void forEachStatement(const Statement& parent, const Visit& visit) {
  for (const Statement& child : parent.children) {
    visit(child);
    forEachStatement(child, visit);
  }
}

/// Without the type, which the first of a declaration shares with the rest.
Span ownPart(const Syntax& syntax, const Declarator& declarator) {
  std::size_t begin = declarator.name;
  while (begin > declarator.span.begin && syntax[begin - 1] == "*")
    begin--;
  return syntax.withComma({begin, declarator.span.end});
}

Changes forControls(const Syntax& syntax, std::size_t arms, Edit (*edit)(const Syntax&, const Statement&)) {
  Changes changes;
  for (const Statement* statement : syntax.statements())
    if (statement->kind == Kind::Control && statement->children.size() >= arms)
      changes.push_back({{edit(syntax, *statement)}});
  return changes;
}

} // namespace

Changes deleteUnreachable(const Subject& subject) {
  const Syntax& syntax = subject.syntax;
  std::multimap<std::string, const Statement*> declarations;
  std::set<const Statement*> unreached;
  Names wanted = {subject.kernel};
  addWords(subject.otherUnits, wanted);
  for (const Statement& statement : syntax.topLevel()) {
    for (std::string& name : declaredNames(syntax, statement)) {
      declarations.emplace(std::move(name), &statement);
      unreached.insert(&statement);
    }
    if (!unreached.contains(&statement))
      addWords(syntax.copy(statement.span), wanted);
  }
  while (!wanted.empty()) {
    auto [first, last] = declarations.equal_range(wanted.back());
    wanted.pop_back();
    for (auto found = first; found != last; ++found)
      if (unreached.erase(found->second) != 0)
        addWords(syntax.copy(found->second->span), wanted);
    declarations.erase(first, last);
  }
  Changes changes;
  for (const Statement* statement : unreached)
    changes.push_back(deletion(statement->span));
  return changes;
}

Changes deleteUnusedVariables(const Subject& subject) {
  const Syntax& syntax = subject.syntax;
  Changes changes;
  for (const Statement* block : syntax.statements()) {
    for (const Statement& statement : block->children) {
      std::vector<Declarator> all = syntax.declarators(statement);
      Changes unused;
      for (const Declarator& variable : all)
        if (syntax.uses({variable.name + 1, block->span.end}, syntax[variable.name].text).empty())
          unused.push_back(deletion(ownPart(syntax, variable)));
      if (!all.empty() && unused.size() == all.size())
        unused = {deletion(statement.span)};
      std::ranges::move(unused, std::back_inserter(changes));
    }
  }
  return changes;
}

Changes deleteUnusedParameters(const Subject& subject) {
  const Syntax& syntax = subject.syntax;
  Changes changes;
  for (const Statement& function : syntax.topLevel()) {
    if (function.kind != Kind::Function)
      continue;
    const std::string& name = syntax[function.name()].text;
    std::vector<Span> parameters = syntax.split(function.head);
    for (std::size_t index = 0; index < parameters.size(); index++) {
      std::optional<Declarator> parameter = syntax.declarator(parameters[index]);
      if (!parameter || parameters[index].size() < 2 ||
          !syntax.uses(function.children[0].span, syntax[parameter->name].text).empty())
        continue;
      Change& change = changes.emplace_back();
      if (name == subject.kernel)
        change.droppedArgument = index;
      for (std::size_t use : syntax.uses(syntax.whole(), name))
        if (auto list = syntax.split(syntax.parenthesized(use + 1).value_or(Span())); list.size() == parameters.size())
          change.edits.push_back({syntax.withComma(list[index])});
    }
  }
  return changes;
}

Changes deleteStatements(const Subject& subject) {
  std::vector<const Statement*> statements = listedStatements(subject.syntax);
  std::ranges::sort(statements, [](const Statement* one, const Statement* other) {
    return std::tie(one->span.end, other->span.begin) < std::tie(other->span.end, one->span.begin);
  });
  Changes changes;
  for (const Statement* statement : statements)
    if (statement->kind == Kind::Directive || declaredNames(subject.syntax, *statement).empty())
      changes.push_back(deletion(statement->span));
  return changes;
}

Changes deleteUsesOfVariable(const Subject& subject) {
  const Syntax& syntax = subject.syntax;
  Changes changes;
  for (const Statement& function : syntax.topLevel()) {
    std::vector<Declarator> variables;
    std::vector<Span> statements;
    for (Span parameter : syntax.split(function.head))
      if (std::optional<Declarator> declarator = syntax.declarator(parameter))
        variables.push_back(*declarator);
    forEachStatement(function, [&](const Statement& statement) {
      std::vector<Declarator> declared = syntax.declarators(statement);
      variables.insert(variables.end(), declared.begin(), declared.end());
      if (statement.kind == Kind::Simple && declared.empty())
        statements.push_back(statement.span);
    });
    for (const Declarator& variable : variables) {
      Change change;
      for (Span statement : statements)
        if (!syntax.uses(statement, syntax[variable.name].text).empty())
          change.edits.push_back({statement});
      if (change.edits.size() > 1)
        changes.push_back(std::move(change));
    }
  }
  return changes;
}

Changes deleteHints(const Subject& subject) {
  const Syntax& syntax = subject.syntax;
  Changes changes;
  for (std::size_t at = 0; at < syntax.whole().end; at++) {
    if (syntax[at] == "__attribute__")
      changes.push_back(deletion({at, syntax.after(at + 1)}));
    else if (syntax[at].isAnyOf({"restrict", "__restrict", "__restrict__", "inline", "static"}))
      changes.push_back(deletion({at, at + 1}));
  }
  return changes;
}

Changes shortenInitializers(const Subject& subject) {
  const Syntax& syntax = subject.syntax;
  Changes changes;
  for (std::size_t at = 0; at < syntax.whole().end; at++) {
    if (syntax[at] != "=" || syntax[at + 1] != "{" || syntax.after(at + 1) == at + 2)
      continue;
    Span list = Span{at + 1, syntax.after(at + 1)}.inside();
    if (std::vector<Span> items = syntax.split(list); items.size() > 1)
      changes.push_back(deletion({items[(items.size() - 1) / 2].end, list.end}));
  }
  return changes;
}

Changes keepFirstArm(const Subject& subject) {
  return forControls(subject.syntax, 1, [](const Syntax& syntax, const Statement& control) {
    Tokens kept;
    // A `for` keeps the statement that declares its counter.
    if (std::size_t semicolon = syntax.find(control.head, {";"}); semicolon < control.head.end)
      kept = syntax.copy({control.head.begin, semicolon + 1});
    std::ranges::move(syntax.copy(control.children[0].span), std::back_inserter(kept));
    return Edit{control.span, kept};
  });
}

Changes deleteElse(const Subject& subject) {
  return forControls(subject.syntax, 2, [](const Syntax&, const Statement& control) {
    return Edit{{control.children[0].span.end, control.span.end}};
  });
}

Changes keepElse(const Subject& subject) {
  return forControls(subject.syntax, 2, [](const Syntax&, const Statement& control) {
    return Edit{{control.span.begin, control.children[1].span.begin}};
  });
}

Changes deleteBraces(const Subject& subject) {
  const Syntax& syntax = subject.syntax;
  auto isOneStatement = [&](const Statement& block) {
    return block.children.size() == 1 && block.children[0].kind == Kind::Simple &&
           syntax.declarators(block.children[0]).empty();
  };
  Changes changes;
  for (const Statement* parent : syntax.statements())
    for (const Statement& block : parent->children)
      if (block.kind == Kind::Block &&
          (parent->kind == Kind::Block || (parent->kind == Kind::Control && isOneStatement(block))))
        changes.push_back({{{{block.span.begin, block.span.begin + 1}}, {{block.span.end - 1, block.span.end}}}});
  return changes;
}

} // namespace clarify::reduce

#pragma once

#include "diagnose/reduce/layout.hpp"

#include <optional>

namespace clarify::reduce {

/// A run of tokens, by their places in the source.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  bool contains(std::size_t at) const { return begin <= at && at < end; }
  /// Without its first and last tokens, which are brackets.
  Span inside() const { return {begin + 1, end - 1}; }
};

struct Statement {
  enum class Kind : std::uint8_t { Simple, Directive, Block, Control, Function };

  Kind kind = Kind::Simple;
  Span span;
  Span head;                       ///< Inside the parentheses: a condition, or a function's parameters.
  unsigned depth = 0;              ///< 0 outside functions.
  std::vector<Statement> children; ///< Of a block; or the body of a function or loop; or the arms of an `if`.

  /// The place of a function's name.
  std::size_t name() const { return head.begin - 2; }
};

/// One of the names that a declaration or a parameter list declares.
struct Declarator {
  std::size_t name = 0;
  Span span; ///< For the first of a declaration, this includes the type.
  std::optional<Span> initializer;
};

/// Replaces a span. Edits of one source that do not overlap can be applied together.
struct Edit {
  Span span;
  Tokens replacement;
};

/// The outline of a source: brackets, statements and declarations, as far as they can be told without preprocessing
/// or types. It accepts any text. A wrong guess costs no more than a candidate that does not compile.
class Syntax {
public:
  explicit Syntax(std::string_view source);
  Syntax(const Syntax&) = delete;
  Syntax& operator=(const Syntax&) = delete;

  const Token& operator[](std::size_t at) const { return at < tokens_.size() ? tokens_[at] : end_; }
  Span whole() const { return {0, tokens_.size()}; }
  Tokens copy(Span span) const { return {tokens_.begin() + span.begin, tokens_.begin() + span.end}; }
  /// An item of a list, with the comma that follows it.
  Span withComma(Span item) const { return {item.begin, item.end + ((*this)[item.end] == "," ? 1 : 0)}; }

  const std::vector<Statement>& topLevel() const { return topLevel_; }
  /// Those of every depth, in the order in which they begin.
  const std::vector<const Statement*>& statements() const { return statements_; }

  /// The place after a token, or after all that it encloses if it is an opening bracket.
  std::size_t after(std::size_t at) const { return at < after_.size() ? after_[at] : after_.size(); }
  /// The first of these tokens outside brackets, or the span's end.
  std::size_t find(Span span, std::initializer_list<std::string_view> texts) const;
  /// The parts between separators outside brackets. An empty span has none.
  std::vector<Span> split(Span span, std::string_view separator = ",") const;
  /// The places where a word stands within a span, other than as a member's name.
  std::vector<std::size_t> uses(Span span, std::string_view word) const;
  /// What stands in the parentheses that open at this place, if some do.
  std::optional<Span> parenthesized(std::size_t at) const;

  std::optional<Declarator> declarator(Span span) const;
  /// None unless the statement is a declaration.
  std::vector<Declarator> declarators(const Statement& statement) const;

  /// The definition of a function, or null.
  const Statement* function(std::string_view name) const;

  /// The source after these edits. Of two that overlap, only the first, or else the longer, is made. A comma that is
  /// left at the end of a list goes too.
  std::string edited(std::vector<Edit> edits) const;

private:
  std::vector<Statement> parseAll(Span span, unsigned depth) const;
  Statement parse(Span span, unsigned depth) const;
  Statement parseControl(Span span, unsigned depth) const;
  Statement parseSimple(Span span, unsigned depth) const;
  void index(const std::vector<Statement>& statements);

  Tokens tokens_;
  Token end_;
  std::vector<std::size_t> after_;
  std::vector<Statement> topLevel_;
  std::vector<const Statement*> statements_;
};

} // namespace clarify::reduce

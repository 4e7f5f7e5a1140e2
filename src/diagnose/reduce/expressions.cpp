#include "diagnose/reduce/source_passes.hpp"

#include <array>

namespace clarify::reduce {
namespace {

constexpr unsigned deepestExpression = 100;

struct Expression {
  enum class Kind : std::uint8_t {
    Other,
    Assignment,
    Operation, ///< Binary; or `?:`, whose operands are its arms.
    Call,      ///< Or a vector's literal.
    Group,     ///< In parentheses.
    Prefixed,  ///< By a cast or a unary operator.
  };

  Kind kind = Kind::Other;
  Span span;
  std::vector<Span> operands;
  bool isWhole = false;  ///< Not an operand of an operator, so that it needs no parentheses.
  bool isTarget = false; ///< Assigned to, or a statement.
};

constexpr int assignmentLevel = 0;
constexpr int conditionLevel = 1;

/// How tightly a binary operator binds.
std::optional<int> levelOf(const Token& token) {
  static constexpr std::array<std::string_view, 12> levels = {" = += -= *= /= %= &= |= ^= <<= >>= ",
                                                              " ? ",
                                                              " || ",
                                                              " && ",
                                                              " | ",
                                                              " ^ ",
                                                              " & ",
                                                              " == != ",
                                                              " < > <= >= ",
                                                              " << >> ",
                                                              " + - ",
                                                              " * / % "};
  for (std::size_t level = 0; level < levels.size() && token.kind == Token::Kind::Punctuator; level++)
    if (levels[level].find(' ' + token.text + ' ') != std::string_view::npos)
      return level;
  return std::nullopt;
}

/// The operator outside brackets that is applied last.
std::optional<std::size_t> outermostOperator(const Syntax& syntax, Span span) {
  std::optional<std::size_t> found;
  int lowest = 0;
  for (std::size_t at = syntax.after(span.begin); at < span.end; at = syntax.after(at)) {
    const Token& previous = syntax[at - 1];
    std::optional<int> level = levelOf(syntax[at]);
    if (!level || (previous.kind == Token::Kind::Punctuator && !previous.isAnyOf({")", "]", "++", "--"})))
      continue;
    if (!found || *level < lowest || (*level == lowest && lowest > conditionLevel)) {
      found = at;
      lowest = *level;
    }
  }
  return found;
}

/// Lists a source's expressions, each after those inside it.
class ExpressionWalk {
public:
  explicit ExpressionWalk(const Syntax& syntax) : syntax_(syntax) {
    for (const Statement* statement : syntax.statements())
      if (statement->depth > 0)
        addStatement(*statement);
  }

  std::vector<Expression> expressions;

private:
  void addStatement(const Statement& statement) {
    std::vector<Declarator> declarators = syntax_.declarators(statement);
    for (const Declarator& declarator : declarators)
      if (declarator.initializer)
        add({.span = *declarator.initializer, .isWhole = true}, 0);
    for (Span part : syntax_.split(statement.head, ";"))
      add({.span = part, .isWhole = true}, 0);
    if (statement.kind == Statement::Kind::Simple && declarators.empty() && statement.span.size() > 1) {
      bool returns = syntax_[statement.span.begin] == "return";
      Span span = {statement.span.begin + (returns ? 1 : 0), statement.span.end - 1};
      add({.span = span, .isWhole = true, .isTarget = !returns}, 0);
    }
  }

  void add(Expression expression, unsigned depth) {
    if (expression.span.end <= expression.span.begin || depth > deepestExpression)
      return;
    if (std::optional<std::size_t> at = outermostOperator(syntax_, expression.span))
      addOperands(expression, *at, depth + 1);
    else
      addParts(expression, depth + 1);
    expressions.push_back(std::move(expression));
  }

  void addOperands(Expression& expression, std::size_t at, unsigned depth) {
    int level = *levelOf(syntax_[at]);
    bool assigns = level == assignmentLevel;
    Span left = {expression.span.begin, at};
    Span right = {at + 1, expression.span.end};
    if (std::size_t colon = syntax_.find(right, {":"}); level == conditionLevel && colon < right.end) {
      add({.span = left}, depth);
      left = {right.begin, colon};
      right.begin = colon + 1;
    }
    expression.kind = assigns ? Expression::Kind::Assignment : Expression::Kind::Operation;
    expression.operands = {left, right};
    add({.span = left, .isWhole = assigns, .isTarget = assigns}, depth);
    add({.span = right, .isWhole = assigns}, depth);
  }

  void addParts(Expression& expression, unsigned depth) {
    Span span = expression.span;
    const Token& first = syntax_[span.begin];
    Span rest = {syntax_.after(span.begin), span.end};
    std::optional<Span> arguments = syntax_.parenthesized(rest.begin);
    bool isCast = first == "(" && (syntax_[rest.begin].kind != Token::Kind::Punctuator || arguments);
    if (first == "(" && rest.begin == span.end && span.size() > 2) {
      expression.kind = Expression::Kind::Group;
      expression.operands = {span.inside()};
    } else if ((first.isWord() || isCast) && arguments && arguments->end + 1 == span.end) {
      expression.kind = Expression::Kind::Call;
      expression.operands = syntax_.split(*arguments);
    } else if (rest.begin < rest.end && (isCast || first.isAnyOf({"-", "!", "~", "*", "&"}))) {
      expression.kind = Expression::Kind::Prefixed;
      expression.operands = {rest};
    }
    bool isPrefixed = expression.kind == Expression::Kind::Prefixed;
    for (Span operand : expression.operands)
      add({.span = operand, .isWhole = !isPrefixed, .isTarget = isPrefixed && first.isAnyOf({"*", "&"})}, depth);
    for (std::size_t at = span.begin; expression.kind == Expression::Kind::Other && at < span.end;
         at = syntax_.after(at)) {
      Span bracketed = {at, syntax_.after(at)};
      if (syntax_[at] == "[" && bracketed.size() > 2)
        add({.span = bracketed.inside(), .isWhole = true}, depth);
      else if (syntax_[at] == "(" && bracketed.size() > 2 && bracketed.size() < span.size())
        add({.span = bracketed, .isTarget = true}, depth);
    }
  }

  const Syntax& syntax_;
};

/// Deletes what is around the part, so that changes inside it can be made too.
Change keepOnly(const Expression& expression, Span part) {
  Change change;
  for (Span around : {Span{expression.span.begin, part.begin}, Span{part.end, expression.span.end}})
    if (around.size() != 0)
      change.edits.push_back({around});
  return change;
}

bool isSimpleOperand(const Syntax& syntax, Span span) {
  return syntax[span.begin].kind != Token::Kind::Punctuator && !outermostOperator(syntax, span);
}

/// The part that has the same value as the whole.
std::optional<Span> equalPart(const Syntax& syntax, const Expression& expression) {
  auto is = [&](Span span, std::string_view number) { return span.size() == 1 && syntax[span.begin] == number; };
  const std::vector<Span>& operands = expression.operands;
  if (expression.kind == Expression::Kind::Group && (expression.isWhole || isSimpleOperand(syntax, operands[0])))
    return operands[0];
  if (expression.kind == Expression::Kind::Prefixed && syntax[expression.span.begin] == "*" &&
      syntax[operands[0].begin] == "&")
    return Span{operands[0].begin + 1, operands[0].end};
  if (expression.kind != Expression::Kind::Operation)
    return std::nullopt;
  const Token& operation = syntax[operands[0].end];
  if ((operation.isAnyOf({"+", "-"}) && is(operands[1], "0")) ||
      (operation.isAnyOf({"*", "/"}) && is(operands[1], "1")))
    return operands[0];
  if ((operation == "+" && is(operands[0], "0")) || (operation == "*" && is(operands[0], "1")))
    return operands[1];
  return std::nullopt;
}

bool hasValueOfOperands(const Syntax& syntax, const Expression& expression) {
  if (expression.kind == Expression::Kind::Call) // Not `get_global_id(0)` or `barrier(...)`.
    return !expression.isTarget && !expression.operands.empty() &&
           !syntax[expression.span.begin].text.starts_with("get_");
  return expression.kind == Expression::Kind::Operation ||
         (expression.kind == Expression::Kind::Prefixed && !syntax[expression.span.begin].isAnyOf({"*", "&"}));
}

} // namespace

Changes deleteIdentities(const Subject& subject) {
  Changes changes;
  for (const Expression& expression : ExpressionWalk(subject.syntax).expressions)
    if (std::optional<Span> part = equalPart(subject.syntax, expression))
      changes.push_back(keepOnly(expression, *part));
  return changes;
}

Changes keepFirstOperand(const Subject& subject) {
  Changes changes;
  for (const Expression& expression : ExpressionWalk(subject.syntax).expressions)
    if (hasValueOfOperands(subject.syntax, expression))
      changes.push_back(keepOnly(expression, expression.operands.front()));
  return changes;
}

Changes keepLastOperand(const Subject& subject) {
  Changes changes;
  for (const Expression& expression : ExpressionWalk(subject.syntax).expressions)
    if (hasValueOfOperands(subject.syntax, expression) && expression.operands.size() > 1)
      changes.push_back(keepOnly(expression, expression.operands.back()));
  return changes;
}

Changes makeConstant(const Subject& subject) {
  Changes changes;
  for (const Expression& expression : ExpressionWalk(subject.syntax).expressions)
    if (expression.isWhole && !expression.isTarget && expression.kind != Expression::Kind::Assignment &&
        expression.span.size() > 1)
      changes.push_back({{{expression.span, tokenize("1")}}});
  return changes;
}

} // namespace clarify::reduce

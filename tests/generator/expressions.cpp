// Values and conditions. Signed arithmetic is done unsigned, divisors are guarded, and nothing depends on which NaN or
// which zero an operation gives.

#include "generator/grammar.hpp"

namespace clarify::generator {
namespace {

using Kind = Type::Kind;

/// Undoes the promotion of a narrow scalar to int.
Text typed(Type type, const Text& operation) {
  return type.isVector() || type.elementBytes >= 4 ? format("({})", operation) : format("({})({})", type, operation);
}

Text wrapping(Type type, const Text& left, const char* operation, const Text& right) {
  Type wraps = type.isVector() || type.elementBytes >= 4 ? type.as(Kind::Unsigned) : uintType;
  if (wraps == type)
    return format("({} {} {})", left, operation, right);
  if (type.isVector())
    return format("as_{0}(as_{1}({2}) {3} as_{1}({4}))", type, wraps, left, operation, right);
  return format("({0})(({1}){2} {3} ({1}){4})", type, wraps, left, operation, right);
}

const char* comparison(Random& random) { return random.pick({"<", "<", "<=", ">", ">", ">=", "==", "!="}); }

Text readVariable(const Scope& scope, Type type, const std::vector<Variable>& readable, Spread spread) {
  auto sameType = filter(readable, [&](const Variable& variable) { return variable.members[0].type == type; });
  const auto& candidates = !sameType.empty() && scope.random.percent(50) ? sameType : readable;
  Place place =
      placeIn(scope, scope.random.percent(30) ? candidates.back() : scope.random.pickFrom(candidates), spread);
  return convert(scope.random, place.text, place.type, type);
}

Text leaf(const Scope& scope, Type type, Spread spread) {
  Random& random = scope.random;
  auto readable = filter(scope.variables, [&](const Variable& variable) { return variable.spread <= spread; });
  auto fromInt = [&](const Text& value) { return convert(random, "(int)" + value, intType, type); };
  return random.choose<Text>({
      {when(!readable.empty(), 20), [&] { return readVariable(scope, type, readable, spread); }},
      {10, [&] { return readMemory(scope, type, spread); }},
      {4, [&] { return randomLiteral(random, type); }},
      {4, [&] { return fromInt(index(scope, spread, 1).text); }},
      {when(spread == Spread::Item, 1), [&] { return fromInt("get_global_id(0)"); }},
      {when(spread == Spread::Item, 1), [&] { return fromInt(scope.hash); }},
  });
}

/// Lanes that fail the guard hold divisors that would trap.
Text divide(const Scope& scope, Type type, Spread spread, const Text& dividend) {
  const char* operation = scope.random.pick({"/", "%"});
  if (scope.random.percent(30))
    return typed(type, format("{} {} ({})({})", dividend, operation, type, scope.random.between(2, 13)));
  Text divisor = leaf(scope, type, std::min(spread, scope.randomSpread()));
  if (type.isVector())
    return format("({} {} max({}, ({})(1)))", dividend, operation, divisor, type);
  return typed(type, format("{0} > 0 ? {1} {2} {0} : 1", divisor, dividend, operation));
}

Text integerFunction(const Scope& scope, Type type, const Text& operand) {
  return scope.random.choose<Text>({
      {2, [&] { return typed(type, "~" + operand); }},
      {2, [&] { return format("{}({})", scope.random.pick({"clz", "popcount"}), operand); }},
      {1, [&] { return format("as_{}(abs({}))", type, operand); }},
  });
}

Text floatingFunction(const Scope& scope, Type type, const Text& operand) {
  Random& random = scope.random;
  bool inexact = scope.draft.recipe.dialect == Dialect::Clarify;
  return random.choose<Text>({
      {2, [&] { return format("(-{})", operand); }},
      {5, [&] { return format("{}({})", random.pick({"fabs", "floor", "ceil", "trunc", "rint"}), operand); }},
      {when(inexact || type.elementBytes == 8, 2), [&] { return format("sqrt(fabs({}))", operand); }},
      {when(inexact && type.width <= 2, 2),
       [&] { return format("{}({})", random.pick({"exp", "log", "sin", "cos"}), operand); }},
  });
}

/// A cast that would be undefined in the lanes that fail its guard.
Text guardedCast(const Scope& scope, Type type, Spread spread) {
  Text value = leaf(scope, {Kind::Floating, scope.random.pick({4, 8})}, spread);
  return typed(type, format("{0} >= 0 && {0} < 100 ? ({1}){0} : 1", value, type));
}

Text assemble(const Scope& scope, Type type, Spread spread) {
  int firstWidth = type.width == 3 ? 2 : type.width / 2;
  Text first = expression(scope, type.withWidth(firstWidth), spread, 1);
  Text second = expression(scope, type.withWidth(type.width - firstWidth), std::min(spread, scope.randomSpread()), 0);
  return format("(({})({}, {}))", type, first, second);
}

/// The same bytes as a vector of narrower integers, or as one wider integer.
Text reinterpret(const Scope& scope, Type type, Spread spread) {
  int bytes = type.elementBytes * type.width;
  int elementBytes = std::min(bytes, scope.random.pick({1, 2, 4, 8}));
  return format("as_{}({})", type, expression(scope, {Kind::Unsigned, elementBytes, bytes / elementBytes}, spread, 0));
}

Text operation(const Scope& scope, Type type, Spread spread, int depth) {
  Random& random = scope.random;
  bool integer = !type.isFloating();
  auto operandOf = [&](Type other) { return expression(scope, other, spread, depth - 1); };
  auto operand = [&] { return operandOf(type); };
  auto lesser = [&] { return expression(scope, type, std::min(spread, scope.randomSpread()), depth - 1); };
  auto converted = [&](Type from) { return convert(random, operandOf(from), from, type); };
  auto compared = [&] { return format("({} {} {})", operand(), comparison(random), lesser()); };
  auto choice = [&] { return condition(scope, std::min(spread, scope.randomSpread()), 0); };
  return random.choose<Text>({
      {20, [&] { return combine(scope, type, operand(), lesser()); }},
      {4, [&] { return typed(type, format("{} ? {} : {}", choice(), lesser(), lesser())); }},
      {3, [&] { return converted(scope.draft.randomType()); }},
      {when(integer, 3), [&] { return integerFunction(scope, type, operand()); }},
      {when(integer, 4), [&] { return divide(scope, type, spread, operand()); }},
      {when(integer && !type.isVector(), 1), [&] { return guardedCast(scope, type, spread); }},
      {when(integer && !type.isVector(), 1), [&] { return format("({})({})", type, choice()); }},
      {when(integer && scope.draft.usesVectors && type.width != 3 && type.width * type.elementBytes <= 16, 2),
       [&] { return reinterpret(scope, type, spread); }},
      {when(!integer, 5), [&] { return floatingFunction(scope, type, operand()); }},
      {when(!integer, 2), [&] { return format("fma({}, {}, {})", operand(), lesser(), lesser()); }},
      {when(type.isVector(), 5), [&] { return assemble(scope, type, spread); }},
      {when(type.isVector(), 2), [&] { return format("select({}, {}, {})", lesser(), lesser(), compared()); }},
      {when(type.isVector() && integer, 1), [&] { return format("as_{}{}", type, compared()); }},
      {when(type.width == 2 || type.width == 4, 1),
       [&] { return format("shuffle({}, {})", lesser(), operandOf(type.as(Kind::Unsigned))); }},
  });
}

Text combineFloating(const Scope& scope, Type type, const Text& left, const Text& right) {
  Random& random = scope.random;
  bool divides = type.elementBytes == 8 || scope.draft.recipe.dialect == Dialect::Clarify;
  return random.choose<Text>({
      {8, [&] { return format("({} {} {})", left, random.pick({"+", "-", "*"}), right); }},
      {when(divides, 1), [&] { return format("({} / {})", left, right); }},
      // The minimum of two zeros may have either sign, and adding zero makes it positive.
      {1, [&] { return format("({}({}, {}) + 0.0f)", random.pick({"fmin", "fmax"}), left, right); }},
  });
}

Text compareIndex(const Scope& scope, Spread spread) {
  Random& random = scope.random;
  Index value = index(scope, spread, 1);
  auto threshold = [&] { return number(scope, random.between(0, value.highest)); };
  return random.choose<Text>({
      {5, [&] { return format("{} {} {}", value.text, comparison(random), threshold()); }},
      {3, [&] { return format("{} % {} {} 0", value.text, random.between(2, 5), random.pick({"==", "!="})); }},
      {1, [&] { return format("({} & {}) != 0", value.text, 1 << random.below(6)); }},
      {1, [&] { return format("(uint){} - {} < {}", value.text, threshold(), threshold()); }},
      {1, [&] { return format("{} {} {}", value.text, comparison(random), index(scope, spread, 0).text); }},
      {1, [&] { return format("{} {} {}", value.text, random.pick({"<=", ">"}), number(scope, value.highest)); }},
  });
}

Text compareValues(const Scope& scope, Spread spread) {
  Type type = scope.draft.randomType();
  Text compared = format("{} {} {}", expression(scope, type, spread, scope.random.below(2)), comparison(scope.random),
                         expression(scope, type, std::min(spread, scope.randomSpread()), 0));
  return type.isVector() ? format("{}({})", scope.random.pick({"any", "all"}), compared) : compared;
}

} // namespace

Text combine(const Scope& scope, Type type, const Text& left, const Text& right) {
  if (type.isFloating())
    return combineFloating(scope, type, left, right);
  Random& random = scope.random;
  auto function = [&] {
    return random.pick({"min", "max", "min", "max", "rotate", "add_sat", "sub_sat", "hadd", "mul_hi"});
  };
  return random.choose<Text>({
      {10, [&] { return wrapping(type, left, random.pick({"+", "+", "+", "-", "-", "*", "*", "<<"}), right); }},
      {5, [&] { return typed(type, format("{} {} {}", left, random.pick({"^", "^", "&", "|", ">>"}), right)); }},
      {2, [&] { return format("{}({}, {})", function(), left, right); }},
  });
}

Text expression(const Scope& scope, Type type, Spread spread, int depth) {
  return scope.draft.part(format("(({})(1))", type), [&] {
    return depth == 0 || scope.random.percent(35) ? leaf(scope, type, spread) : operation(scope, type, spread, depth);
  });
}

Text condition(const Scope& scope, Spread spread, int depth) {
  Random& random = scope.random;
  return scope.draft.part("1", [&] {
    return random.choose<Text>({
        {6, [&] { return compareIndex(scope, spread); }},
        {3, [&] { return compareValues(scope, spread); }},
        {2, [&] { return format("({} & {}) == 0", expression(scope, uintType, spread, 0), 1 << random.below(3)); }},
        {when(depth > 0, 3),
         [&] {
           Text first = condition(scope, std::min(spread, scope.randomSpread()), depth - 1);
           return format("({}({}) {} ({}))", random.pick({"", "", "!"}), first, random.pick({"&&", "||"}),
                         condition(scope, spread, depth - 1));
         }},
    });
  });
}

} // namespace clarify::generator

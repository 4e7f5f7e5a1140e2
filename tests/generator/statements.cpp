// Sequences of statements, branches and jumps.

#include "generator/grammar.hpp"

namespace clarify::generator {
namespace {

constexpr int deepestNesting = 4;

std::vector<Jump> possibleJumps(const Scope& scope) {
  return filter(scope.jumps, [](const Jump& jump) { return jump.control <= jump.spread; });
}

/// False where the only jump ends the kernel, which leaves less of it to test.
bool jumpsAreLocal(const Scope& scope) { return scope.jumps.size() > 1 || scope.inHelper; }

/// Leaves a trace of the path in the hash.
Text mark(const Scope& scope) { return hashValue(scope, {format("{}u", scope.random.between(1, 99)), uintType}); }

/// The innermost jumps are the likeliest, since they leave more of the kernel to run.
Text jump(const Scope& scope) {
  std::vector<Jump> jumps = possibleJumps(scope);
  int count = static_cast<int>(jumps.size());
  return jumps[std::max(scope.random.below(count), scope.random.below(count))].statement + "\n";
}

Text arm(const Scope& scope) {
  Text text = statements(scope);
  if (!possibleJumps(scope).empty() && scope.random.percent(jumpsAreLocal(scope) ? 25 : 8))
    text += scope.draft.part("", [&] { return jump(scope); });
  return braces(text);
}

Text ifStatement(const Scope& scope) {
  Spread spread = scope.randomSpread();
  Scope inner = scope.under(spread);
  Text text = format("if ({}) {}", condition(scope, spread), arm(inner));
  if (scope.random.percent(45))
    text += " else " + arm(inner);
  return text + "\n";
}

Text conditionalJump(const Scope& scope) {
  Spread widest = std::ranges::max(possibleJumps(scope), {}, &Jump::spread).spread;
  Spread spread = std::min(widest, scope.randomSpread());
  Scope inner = scope.under(spread);
  Text before = scope.random.percent(40) ? statements(inner) : "";
  return format("if ({}) {}\n", condition(scope, spread), braces(before + jump(inner)));
}

Text switchStatement(const Scope& scope) {
  Random& random = scope.random;
  Spread spread = scope.randomSpread();
  Scope inner = scope.under(spread);
  std::erase_if(inner.jumps, [](const Jump& jump) { return jump.statement == "break;"; });
  inner.jumps.push_back({"break;", spread});
  int count = random.between(2, 4);
  int defaultPosition = random.below(count + 1);
  Text cases;
  for (int i = 0; i < count; ++i) {
    cases += i == defaultPosition ? "default: " : format("case {}: ", i);
    if (random.percent(20))
      cases += format("case {}: ", i + count);
    cases += arm(inner) + (random.percent(75) ? " break;\n" : "\n");
  }
  return format("switch ({}) {}\n", indexBelow(scope, spread, count + random.below(3)).text, braces(cases));
}

/// A block that any statement within may leave.
Text labelledBlock(const Scope& scope) {
  Spread spread = scope.randomSpread();
  Scope inner = scope.under(spread);
  Text label = scope.draft.newName("skip");
  inner.jumps.push_back({format("goto {};", label), spread});
  Text first = ifStatement(inner);
  return format("{}\n{}:;\n", braces(first + statements(inner)), label);
}

} // namespace

Text statement(Scope& scope) {
  Draft& draft = scope.draft;
  if (draft.statementsLeft-- <= 0)
    return draft.part("", [&] { return scope.random.percent(50) ? mark(scope) : assignVariable(scope); });
  bool nests = scope.depth < deepestNesting && draft.statementsLeft > 0;

  return draft.part("", [&] {
    return scope.random.choose<Text>({
        {when(allowsFault(scope), 15 + 30 * scope.depth), [&] { return plantFault(scope); }},
        {12, [&] { return assignVariable(scope); }},
        {10, [&] { return writeMemory(scope); }},
        {3, [&] { return declareValue(scope, draft.randomType(), scope.randomSpread()); }},
        {when(draft.usesAggregates, 2), [&] { return declareAggregate(scope); }},
        {when(draft.usesAggregates, 5), [&] { return declarePointer(scope); }},
        {2, [&] { return updateCounter(scope); }},
        {when(nests, 14), [&] { return ifStatement(scope); }},
        {when(nests, 16), [&] { return loop(scope); }},
        {when(nests, 3), [&] { return switchStatement(scope); }},
        {when(nests, 3), [&] { return callHelper(scope); }},
        {when(nests && draft.usesGoto, 2), [&] { return labelledBlock(scope); }},
        {when(!possibleJumps(scope).empty(), jumpsAreLocal(scope) ? 14 : 2), [&] { return conditionalJump(scope); }},
        {when(scope.allowsBarrier(), scope.depth > 0 ? 40 : 12), [&] { return cooperate(scope); }},
    });
  });
}

Text statements(Scope scope) {
  std::size_t outerVariables = scope.variables.size();
  Text text = statement(scope);
  for (int more = scope.random.below(3); more > 0 && scope.draft.statementsLeft > 0; --more)
    text += statement(scope);
  return text + hashVariables(scope, outerVariables);
}

Text braces(const Text& lines) {
  Text text = "{\n";
  for (char character : lines) {
    if (text.back() == '\n')
      text += "  ";
    text += character;
  }
  return text + "}";
}

} // namespace clarify::generator

// Helper functions. Through the macros PARAMETERS, ARGUMENTS and IDS a helper sees the same memory and ids as the
// kernel, so its body can be any statement.

#include "generator/grammar.hpp"

namespace clarify::generator {

Text callHelper(Scope& scope) {
  Draft& draft = scope.draft;
  Random& random = scope.random;
  Text name = draft.newName("helper");
  Type valueType = draft.randomType();
  Spread valueSpread = scope.randomSpread();
  Type resultType = draft.randomType();
  Span span = randomSpan(scope);

  Spread returns = scope.randomSpread();
  Scope inner = scope.under(returns);
  inner.hash = "(*hash)";
  inner.inHelper = true;
  inner.indexes.resize(scope.idCount);
  inner.variables = {{"value", {{"", valueType}}, valueSpread}, span.asVariable("pointer")};
  inner.variables[0].control = returns;
  Text body = "IDS\n" + declareValue(inner, resultType, Spread::Item);
  Text exit = format("return {};", inner.variables.back().name);
  inner.jumps = {{exit, returns}};
  body += statements(inner) + exit + "\n";
  draft.definitions.push_back({name, format("{} {} {}(PARAMETERS, private uint* hash, {} value, {} pointer) {}\n",
                                            random.pick({"static", "static", "__attribute__((noinline))"}), resultType,
                                            name, valueType, span.pointerType(), braces(body))});

  auto call = [&](const Span& argument) {
    return format("{}(ARGUMENTS, (private uint*)&{}, {}, {})", name, scope.hash,
                  expression(scope, valueType, valueSpread, 1), argument.pointer);
  };
  Text result = draft.newName("v");
  Text text = format("{} {} = {};\n", resultType, result, call(span));
  if (random.percent(25))
    text += hashValue(scope, {result, resultType}) + format("{} = {};\n", result, call(spanLike(scope, span)));
  scope.variables.push_back({result, {{"", resultType}}});
  return text;
}

} // namespace clarify::generator

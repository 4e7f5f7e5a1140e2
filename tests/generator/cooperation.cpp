// Work-items that share memory: barriers, exchanges between them, atomics and collective functions.

#include "generator/grammar.hpp"

namespace clarify::generator {
namespace {

using Mode = Exchange::Mode;

const char* commutativeAtomic(Random& random) {
  return random.pick({"atomic_add", "atomic_add", "atomic_add", "atomic_sub", "atomic_min", "atomic_max", "atomic_or",
                      "atomic_and", "atomic_xor"});
}

Text barrierFor(const Exchange& exchange) {
  return format("barrier({});\n", exchange.isLocal ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE");
}

Text anySlot(const Scope& scope, Spread spread) {
  const Geometry& geometry = scope.draft.geometry;
  if (spread == Spread::Item && scope.random.percent(50))
    return scope.random.pick(
        {"n - 1 - lid", "(lid + 1) % n", "lid > 0 ? lid - 1 : 0", "(lid ^ 1) < n ? lid ^ 1 : lid", "lid / 2"});
  if (geometry.hasUniformGroups())
    return indexBelow(scope, spread, geometry.groupSize()).text;
  return index(scope, spread, 1).text + " % n";
}

void changeMode(Random& random, Exchange& exchange) {
  bool takesAtomics = exchange.type == intType || exchange.type == uintType;
  if (exchange.mode != Mode::ReadOnly && random.percent(85))
    exchange.mode = Mode::ReadOnly;
  else
    exchange.mode = takesAtomics && random.percent(50) ? Mode::Atomic : Mode::Owned;
  exchange.ownSlot = random.pick({"lid", "lid", "n - 1 - lid", "(lid + 1) % n"});
  exchange.atomicFunction = commutativeAtomic(random);
}

Text use(const Scope& scope, const Exchange& exchange) {
  return scope.draft.part("", [&] {
    return exchange.mode == Mode::ReadOnly
               ? hashValue(scope, {readExchange(scope, exchange, Spread::Item), exchange.type})
               : writeExchange(scope, exchange);
  });
}

/// Statements between two barriers, during which an exchange has another mode. None may jump past the second.
Text interval(const Scope& scope) {
  int which = scope.random.below(static_cast<int>(scope.exchanges.size()));
  const Exchange& before = scope.exchanges[which];
  Scope inner = scope.under(Spread::Launch);
  inner.jumps.clear();
  changeMode(scope.random, inner.exchanges[which]);
  Text text = use(scope, before) + barrierFor(before);
  text += use(inner, inner.exchanges[which]);
  if (scope.random.percent(50))
    text += braces(statements(inner)) + "\n";
  text += barrierFor(before);
  return text + use(scope, before);
}

Text treeReduction(const Scope& scope) {
  Exchange exchange = scope.random.pickFrom(scope.exchanges);
  Text step = scope.draft.newName("step");
  Text own = exchange.pointer + "[lid]";
  Text merged = combine(scope, exchange.type, own, format("{}[lid + {}]", exchange.pointer, step));
  bool halves = scope.random.percent(60);
  Text body =
      format("if ({} && lid + {} < n) {} = {};\n{}", halves ? "lid < " + step : format("lid % (2 * {}) == 0", step),
             step, own, merged, barrierFor(exchange));
  Text header =
      halves ? format("int {0} = 8; {0} > 0; {0} >>= 1", step) : format("int {0} = 1; {0} < n; {0} *= 2", step);
  return format("{0}for ({1}) {2}\n{3}{0}", barrierFor(exchange), header, braces(body),
                hashValue(scope, {exchange.pointer + "[0]", exchange.type}));
}

Text collective(Scope& scope, const char* level) {
  Random& random = scope.random;
  Type type{Type::Kind::Unsigned, random.pick({4, 4, 8})};
  Text operand = expression(scope, type, scope.randomSpread(), 1);
  Text value = random.choose<Text>({
      {6,
       [&] {
         return format("{}_{}_{}({})", level, random.pick({"reduce", "reduce", "scan_inclusive", "scan_exclusive"}),
                       random.pick({"add", "add", "min", "max"}), operand);
       }},
      {2,
       [&] { return format("{}_{}({}) != 0", level, random.pick({"any", "all"}), condition(scope, Spread::Item, 0)); }},
      {when(scope.draft.geometry.dimensions == 1, 2), [&] { return format("{}_broadcast({}, 0)", level, operand); }},
  });
  bool sameInGroup = value.starts_with("work_group") && !value.starts_with("work_group_scan");
  scope.variables.push_back({scope.draft.newName("v"), {{"", type}}, sameInGroup ? Spread::Group : Spread::Item});
  return format("{} {} = {};\n", type, scope.variables.back().name, value);
}

/// Only some sub-groups reach the function.
Text collectiveInBranch(const Scope& scope) {
  Scope inner = scope.under(Spread::Item);
  Text body = collective(inner, "sub_group");
  return format("if (get_sub_group_id() % 2 == {}) {}\n", scope.random.below(2),
                braces(body + hashVariables(inner, scope.variables.size())));
}

} // namespace

Text declareExchange(Scope& scope) {
  Draft& draft = scope.draft;
  Exchange exchange{.type = scope.random.percent(35) ? uintType : draft.randomType()};
  exchange.type.width = std::min(exchange.type.storedWidth(), 4);
  int size = draft.geometry.groupSize();
  exchange.pointer = scope.random.choose<Text>({
      {3,
       [&] {
         return draft.localArrays
             .emplace_back(Argument{Argument::Kind::Local, draft.newName("tile"), exchange.type, size})
             .name;
       }},
      {2, [&] { return draft.addArgument(Argument::Kind::Local, "tile", exchange.type, size).name; }},
      {2,
       [&] {
         exchange.isLocal = false;
         int count = size * draft.geometry.groupCount();
         return format("({} + group * {})",
                       draft.addArgument(Argument::Kind::Output, "scratch", exchange.type, count).name, size);
       }},
  });
  Text text = format("{}[lid] = {};\n", exchange.pointer, expression(scope, exchange.type, Spread::Item, 1));
  if (scope.random.percent(50)) {
    changeMode(scope.random, exchange);
    text += barrierFor(exchange);
  }
  scope.exchanges.push_back(exchange);
  return text;
}

Text readExchange(const Scope& scope, const Exchange& exchange, Spread spread) {
  return format("{}[{}]", exchange.pointer, exchange.mode == Mode::Owned ? exchange.ownSlot : anySlot(scope, spread));
}

Text writeExchange(const Scope& scope, const Exchange& exchange) {
  if (exchange.mode == Mode::Owned)
    return assignTo(scope, {format("{}[{}]", exchange.pointer, exchange.ownSlot), exchange.type}, Spread::Item);
  return format("{}(&{}[{}], {});\n", exchange.atomicFunction, exchange.pointer, anySlot(scope, scope.randomSpread()),
                expression(scope, exchange.type, scope.randomSpread(), 1));
}

Text cooperate(Scope& scope) {
  Random& random = scope.random;
  bool hasSubGroups = scope.draft.usesOpenCl3 && scope.draft.recipe.dialect == Dialect::Clarify;
  return random.choose<Text>({
      {8, [&] { return interval(scope); }},
      {2, [&] { return treeReduction(scope); }},
      {4, [&] { return barrierFor(random.pickFrom(scope.exchanges)); }},
      {when(scope.draft.usesOpenCl3, 5), [&] { return collective(scope, "work_group"); }},
      {when(hasSubGroups, 5), [&] { return collective(scope, "sub_group"); }},
      {when(hasSubGroups, 2), [&] { return collectiveInBranch(scope); }},
  });
}

/// Each use has its own buffer and one commutative operation, so the final values do not depend on the order.
Text updateCounter(const Scope& scope) {
  Random& random = scope.random;
  Type type = random.pick({intType, uintType});
  Index at = indexBelow(scope, scope.randomSpread(), 40);
  auto counter = [&] {
    return format("&{}[{}]", scope.draft.addArgument(Argument::Kind::Output, "counters", type, at.highest + 1).name,
                  at.text);
  };
  Text operand = expression(scope, type, scope.randomSpread(), 1);
  return random.choose<Text>({
      {5, [&] { return format("{}({}, {});\n", commutativeAtomic(random), counter(), operand); }},
      {2, [&] { return format("atomic_{}({});\n", random.pick({"inc", "dec"}), counter()); }},
      // Who gets which ticket is open, but the set of tickets is not.
      {2, [&] { return format("atomic_add({}, rotate(atomic_inc({}), ({})7));\n", counter(), counter(), type); }},
      {1,
       [&] {
         return format(
             "for ({0} operand = {1}, old = 0, seen; (seen = atomic_cmpxchg({2}, old, old ^ operand)) != old;)\n"
             "  old = seen;\n",
             type, operand, counter());
       }},
  });
}

} // namespace clarify::generator

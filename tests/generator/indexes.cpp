// Integers of known range, in the shapes that addresses, loop bounds and guards have.

#include "generator/grammar.hpp"

#include <bit>

namespace clarify::generator {
namespace {

/// Keeps products of indexes far from overflow, and buffers small.
constexpr int highestIndex = 70000;

int allOnesUpTo(int value) { return static_cast<int>(std::bit_ceil(value + 1U)) - 1; }

Index constant(const Scope& scope, int highest) {
  int value = scope.random.between(0, highest);
  return {number(scope, value), value};
}

Index knownIndex(const Scope& scope, Spread spread) {
  auto allowed = filter(scope.indexes, [&](const Index& known) { return known.spread <= spread; });
  auto fullySpread = filter(allowed, [&](const Index& known) { return known.spread == spread; });
  return scope.random.choose<Index>({
      {when(!fullySpread.empty(), 10), [&] { return scope.random.pickFrom(fullySpread); }},
      {when(!allowed.empty(), 3), [&] { return scope.random.pickFrom(allowed); }},
      {when(!allowed.empty(), 3), [&] { return allowed.back(); }},
      {1, [&] { return constant(scope, 9); }},
  });
}

Index fit(const Scope& scope, const Index& wide, int count) {
  if (wide.highest < count)
    return wide;
  int mask = static_cast<int>(std::bit_floor(static_cast<unsigned>(count))) - 1;
  return scope.random.choose<Index>({
      {4, [&] { return Index{format("({} % {})", wide.text, number(scope, count)), count - 1, wide.spread}; }},
      {3, [&] { return Index{format("({} & {})", wide.text, mask), mask, wide.spread}; }},
      {1,
       [&] { return Index{format("min((int){}, {})", wide.text, number(scope, count - 1)), count - 1, wide.spread}; }},
      {1, [&] { return Index{format("({} / {})", wide.text, wide.highest / count + 1), count - 1, wide.spread}; }},
  });
}

Index fromData(const Scope& scope, Spread spread) {
  int count = scope.random.pick({2, 3, 7, 8, 64, 100});
  return {format("({} % {}u)", expression(scope, uintType, spread, 0), count), count - 1, spread};
}

Index sum(const Scope& scope, const Index& first, const Index& second) {
  int factor = scope.random.pick({1, 1, 2, 3, 4, 16, std::min(second.highest + 1, 64)});
  Text scaled = factor == 1 ? first.text : format("{} * {}", first.text, number(scope, factor));
  return {format("({} + {})", scaled, second.text), first.highest * factor + second.highest,
          std::max(first.spread, second.spread)};
}

/// Consecutive in most gangs, but not in the one where the narrow type overflows.
Index wrapped(const Scope& scope, const Index& inner) {
  Random& random = scope.random;
  auto plus = [&](int limit) { return format("{} + {}", inner.text, number(scope, limit - random.between(1, 40))); };
  return random.choose<Index>({
      {4, [&] { return Index{format("(uchar)({})", plus(256)), 255, inner.spread}; }},
      {3, [&] { return Index{format("((char)({}) + 128)", plus(128)), 255, inner.spread}; }},
      {1, [&] { return Index{format("(ushort)({})", plus(65536)), 65535, inner.spread}; }},
      {2, [&] { return Index{format("((ulong)((uint){}) % 251)", plus(0)), 250, inner.spread}; }},
      {1, [&] { return Index{format("((ulong)((uint){}) >> 28)", plus(0)), 15, inner.spread}; }},
  });
}

Index reshape(const Scope& scope, const Index& inner) {
  Random& random = scope.random;
  const Text& text = inner.text;
  int highest = inner.highest;
  int small = random.between(1, 5);
  auto shaped = [&](const Text& shape, int newHighest) { return Index{shape, newHighest, inner.spread}; };
  return random.choose<Index>({
      {4, [&] { return shaped(format("({} + {})", text, number(scope, small)), highest + small); }},
      {3, [&] { return shaped(format("({} * {})", text, number(scope, small + 1)), highest * (small + 1)); }},
      {1, [&] { return shaped(format("({} << {})", text, small), highest << small); }},
      {1, [&] { return shaped(format("({} * 2 | 1)", text), highest * 2 + 1); }},
      {3, [&] { return shaped(format("({} - {})", number(scope, highest), text), highest); }},
      {1, [&] { return shaped(format("({} / {})", text, number(scope, small + 1)), highest / (small + 1)); }},
      {1, [&] { return shaped(format("({} >> {})", text, small), highest >> small); }},
      {1, [&] { return shaped(format("({} ^ {})", text, small), allOnesUpTo(highest | small)); }},
      {1, [&] { return shaped(format("({} | {})", text, small), allOnesUpTo(highest | small)); }},
      {1, [&] { return shaped(format("({} & ~{})", text, small), highest); }},
      {2, [&] { return shaped(format("(({} + {}) % {})", text, small, number(scope, highest + 1)), highest); }},
      {1, [&] { return shaped(format("max((int){} - {}, 0)", text, small), highest); }},
      {2,
       [&] { return shaped(format("clamp((int){} + {}, 0, {})", text, small - 3, number(scope, highest)), highest); }},
      {1, [&] { return shaped(format("abs((int){} - {})", text, highest / 2), highest - highest / 2); }},
      {2, [&] { return shaped(format("({}){}", random.pick({"int", "uint", "long", "ulong"}), text), highest); }},
      {2, [&] { return fit(scope, inner, random.between(1, highest + 1)); }},
      {3, [&] { return wrapped(scope, inner); }},
  });
}

Index selected(const Scope& scope, Spread spread, int depth) {
  Text choice = condition(scope, std::min(spread, scope.randomSpread()), 0);
  Index first = index(scope, spread, depth);
  Index second = index(scope, spread, depth);
  return {format("({} ? {} : {})", choice, first.text, second.text), std::max(first.highest, second.highest), spread};
}

} // namespace

Text number(const Scope& scope, int value) {
  if (!scope.draft.hasRoomForArguments() || scope.random.percent(75))
    return std::to_string(value);
  Argument& argument = scope.draft.addArgument(Argument::Kind::Value, "k", intType, 1);
  argument.bytes.assign(reinterpret_cast<const char*>(&value), sizeof value);
  return argument.name;
}

Index index(const Scope& scope, Spread spread, int depth) {
  bool nests = depth > 0;
  Index result = scope.random.choose<Index>({
      {8, [&] { return knownIndex(scope, spread); }},
      {when(nests, 7), [&] { return reshape(scope, index(scope, spread, depth - 1)); }},
      {when(nests, 3),
       [&] {
         Index first = index(scope, std::min(spread, scope.randomSpread()), depth - 1);
         return sum(scope, first, index(scope, spread, depth - 1));
       }},
      {when(nests, 2), [&] { return fromData(scope, spread); }},
      {when(depth > 1, 1), [&] { return selected(scope, spread, 0); }},
  });
  return fit(scope, result, highestIndex);
}

Index indexBelow(const Scope& scope, Spread spread, int count) {
  if (count == 1 || scope.random.percent(15))
    return constant(scope, count - 1);
  return fit(scope, scope.random.percent(20) ? fromData(scope, spread) : index(scope, spread, 1), count);
}

} // namespace clarify::generator

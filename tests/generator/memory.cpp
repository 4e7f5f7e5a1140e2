// Loads and stores through pointers. An input buffer is exactly as long as its accesses need, so that a lane which
// should be idle leaves it. Each element of an output buffer has at most one work-item that touches it.

#include "generator/grammar.hpp"

#include <numeric>

namespace clarify::generator {
namespace {

using Kind = Argument::Kind;

/// An input buffer of `type` with at least `count` elements.
Text input(const Scope& scope, Type type, int count) {
  Draft& draft = scope.draft;
  for (Argument& argument : draft.arguments) {
    bool suits = argument.kind == Kind::Input && argument.type == type && argument.bytes.empty();
    if (suits && (!draft.hasRoomForArguments() || scope.random.percent(35))) {
      argument.count = std::max(argument.count, count);
      return argument.name;
    }
  }
  return draft.addArgument(Kind::Input, "in", type, count).name;
}

Text guardedLoad(const Scope& scope, Type type, const Index& at) {
  Random& random = scope.random;
  int limit = random.between(1, at.highest + 1);
  int step = random.between(1, 3);
  auto load = [&](const Text& guard, int count, const Text& element) {
    return format("({})({} ? {}[{}] : {})", type, guard, input(scope, type, count), element,
                  randomLiteral(random, type));
  };
  Text below = format("{} - {}", at.text, step);
  return random.choose<Text>({
      {2, [&] { return load(format("{} < {}", at.text, number(scope, limit)), limit, at.text); }},
      {2,
       [&] { return load(format("{} >= {}", at.text, step), std::max(1, at.highest + 1 - step), "(uint)" + below); }},
      {1, [&] { return load(format("(uint)({}) < {}", below, number(scope, limit)), limit, below); }},
  });
}

Text loadInput(const Scope& scope, Type type, Spread spread) {
  Index at = index(scope, spread);
  int count = at.highest + 1;
  int width = type.width;
  auto elements = [&](int needed) { return input(scope, type.element(), needed); };
  return scope.random.choose<Text>({
      {8, [&] { return format("{}[{}]", input(scope, type, count), at.text); }},
      {3, [&] { return guardedLoad(scope, type, at); }},
      {1, [&] { return format("({} + {})[-(int){}]", input(scope, type, count), at.highest, at.text); }},
      {when(width > 1, 4), [&] { return format("vload{}({}, {})", width, at.text, elements(count * width)); }},
      {when(width > 1, 2), [&] { return format("vload{}(0, {} + {})", width, elements(at.highest + width), at.text); }},
  });
}

/// Equal in all work-items, but loaded from an address that is not.
Text loadDisguisedConstant(const Scope& scope, Type type) {
  Argument& argument = scope.draft.addArgument(Kind::Input, "same", type, scope.draft.geometry.items());
  std::string value = randomBytes(scope.random, type, 1);
  for (int i = 0; i < argument.count; ++i)
    argument.bytes += value;
  return argument.name + "[id]";
}

Text permutation(const Scope& scope) {
  std::vector<int> order(scope.draft.geometry.items());
  std::iota(order.begin(), order.end(), 0);
  for (int i = static_cast<int>(order.size()) - 1; i > 0; --i)
    std::swap(order[i], order[scope.random.below(i + 1)]);
  Argument& argument = scope.draft.addArgument(Kind::Input, "order", intType, static_cast<int>(order.size()));
  argument.bytes.assign(reinterpret_cast<const char*>(order.data()), order.size() * sizeof(int));
  return argument.name;
}

/// Gives each work-item that passes `guard` its own position below `extent`.
struct Ownership {
  Text position;
  int extent = 1;
  Text guard;
};

Ownership randomOwnership(const Scope& scope) {
  Random& random = scope.random;
  const Geometry& geometry = scope.draft.geometry;
  int items = geometry.items();
  int width = geometry.global[0];
  int small = random.between(1, 3);
  bool flat = geometry.dimensions == 2;
  constexpr int prime = 10007; // Above any number of work-items, and so coprime to it.
  auto value = [&](int known) { return number(scope, known); };
  return random.choose<Ownership>({
      {8, [&] { return Ownership{"id", items}; }},
      {2, [&] { return Ownership{format("(id + {})", value(small)), items + small}; }},
      {2, [&] { return Ownership{format("({} - id)", value(items - 1)), items}; }},
      {1, [&] { return Ownership{format("(id ^ {})", small), items + 3}; }},
      {1, [&] { return Ownership{format("((id + {}) % {})", small, value(items)), items}; }},
      {1, [&] { return Ownership{format("(id * {} % {})", prime, value(items)), items}; }},
      {1, [&] { return Ownership{format("((id & ~255) + (uchar)(id + {}))", value(251)), items + 255}; }},
      {1, [&] { return Ownership{permutation(scope) + "[id]", items}; }},
      {1, [&] { return Ownership{"((uint)id - 1)", std::max(1, items - 1), "id > 0"}; }},
      {1, [&] { return Ownership{"(id / 2)", (items + 1) / 2, "id % 2 == 0"}; }},
      {1, [&] { return Ownership{"0", 1, format("id == {}", value(random.below(items)))}; }},
      {when(flat, 3), [&] { return Ownership{format("(x * {} + y)", value(geometry.global[1])), items}; }},
      {when(flat, 3),
       [&] { return Ownership{format("(y * {} + x)", value(width + small)), (width + small) * geometry.global[1]}; }},
      {when(flat, 2), [&] { return Ownership{"y", geometry.global[1], format("x == {}", random.below(width))}; }},
      {when(scope.draft.usesGroups, 3),
       [&] { return Ownership{"group", geometry.groupCount(), random.pick({"lid == 0", "lid == n - 1"})}; }},
  });
}

OwnedBuffer newOwnedBuffer(const Scope& scope, Type type) {
  Draft& draft = scope.draft;
  // The padding of a three-component vector is undefined after a store.
  type.width = type.storedWidth();
  Ownership ownership = randomOwnership(scope);
  OwnedBuffer buffer{
      "", type, ownership.guard, ownership.position, ownership.extent, scope.random.pick({1, 1, 2, 3, 4, 5})};
  if (buffer.slots > 1 && scope.random.percent(65)) {
    buffer.base = format("{} * {}", ownership.position, number(scope, buffer.slots));
    buffer.stride = 1;
  }
  int count = ownership.extent * buffer.slots;
  buffer.name = draft.addArgument(Kind::Output, "out", type, count).name;
  draft.ownedBuffers.push_back(buffer);
  if (scope.random.percent(15)) {
    buffer.name = draft.addArgument(Kind::SameAsPrevious, "alias", type, count).name;
    draft.ownedBuffers.push_back(buffer);
  }
  return buffer;
}

Place ownElement(const Scope& scope, const OwnedBuffer& buffer) {
  if (buffer.slots == 1)
    return {format("{}[{}]", buffer.name, buffer.base), buffer.type};
  Text slot = indexBelow(scope, scope.randomSpread(), buffer.slots).text;
  Text offset = buffer.stride == 1 ? slot : format("{} * {}", slot, buffer.stride);
  return {format("{}[{} + {}]", buffer.name, buffer.base, offset), buffer.type};
}

Text storeOwned(const Scope& scope) {
  Draft& draft = scope.draft;
  OwnedBuffer buffer = !draft.ownedBuffers.empty() && scope.random.percent(60)
                           ? scope.random.pickFrom(draft.ownedBuffers)
                           : newOwnedBuffer(scope, draft.randomType());
  Text store =
      assignTo(scope, ownElement(scope, buffer), scope.random.percent(85) ? Spread::Item : scope.randomSpread());
  return buffer.guard.empty() ? store : format("if ({}) {}\n", buffer.guard, braces(store));
}

std::vector<OwnedBuffer> unguardedBuffers(const Scope& scope) {
  return filter(scope.draft.ownedBuffers, [](const OwnedBuffer& buffer) { return buffer.guard.empty(); });
}

/// Stores through a pointer to a uniform variable would break its uniformity, so those have no span.
std::vector<Span> spansInScope(const Scope& scope) {
  std::vector<Span> spans;
  for (const Variable& variable : scope.variables) {
    if (variable.writable && variable.spread != Spread::Item)
      continue;
    Text object =
        variable.count == 0 ? variable.name : format("{}[{}]", variable.name, scope.random.below(variable.count));
    for (const Member& member : variable.members) {
      if (member.count > 0)
        spans.push_back({object + member.suffix, variable.space, member.type, member.count, variable.writable});
      else if (variable.writable)
        spans.push_back({format("(&{}{})", object, member.suffix), variable.space, member.type, 1, true});
    }
  }
  for (const OwnedBuffer& buffer : unguardedBuffers(scope))
    spans.push_back({format("({} + {})", buffer.name, buffer.base), "global", buffer.type,
                     buffer.stride == 1 ? buffer.slots : 1, true});
  return spans;
}

Span inputWindow(const Scope& scope, Type type, int count) {
  Index start = index(scope, scope.randomSpread(), 1);
  return {format("({} + {})", input(scope, type, start.highest + count), start.text), "global", type, count};
}

/// Part of a span, or the same integers as bytes.
Span narrow(const Scope& scope, Span span) {
  if (!span.type.isFloating() && !span.type.isVector() && scope.random.percent(15)) {
    span.count *= span.type.elementBytes;
    span.type = ucharType;
    span.pointer = format("(({}){})", span.pointerType(), span.pointer);
  }
  if (span.count > 1 && scope.random.percent(40)) {
    Index start = indexBelow(scope, scope.randomSpread(), span.count / 2 + 1);
    span.pointer = format("({} + {})", span.pointer, start.text);
    span.count -= start.highest;
  }
  return span;
}

bool holdsVector(const Span& span) { return !span.type.isVector() && span.count >= 2; }

/// The arguments of a vload or vstore after the data, and the vector's type.
Place vectorWithin(const Scope& scope, const Span& span) {
  int width = scope.random.between(2, std::min(span.count, 4));
  Text start = indexBelow(scope, scope.randomSpread(), span.count - width + 1).text;
  return {format("0, {} + {}", span.pointer, start), span.type.withWidth(width)};
}

Text loadThroughSpan(const Scope& scope, Type type) {
  Span span = randomSpan(scope);
  if (holdsVector(span) && scope.draft.usesVectors) {
    Place vector = vectorWithin(scope, span);
    return convert(scope.random, format("vload{}({})", vector.type.width, vector.text), vector.type, type);
  }
  return convert(scope.random, placeIn(scope, span.asVariable(span.pointer), Spread::Item).text, span.type, type);
}

Text storeThroughSpan(const Scope& scope, const Span& span) {
  if (holdsVector(span) && scope.draft.usesVectors) {
    Place vector = vectorWithin(scope, span);
    return format("vstore{}({}, {});\n", vector.type.width, expression(scope, vector.type, Spread::Item, 1),
                  vector.text);
  }
  return assignTo(scope, placeIn(scope, span.asVariable(span.pointer), Spread::Item), Spread::Item);
}

} // namespace

Span randomSpan(const Scope& scope) {
  std::vector<Span> spans = spansInScope(scope);
  auto arrays = filter(spans, [](const Span& span) { return span.count > 1; });
  return narrow(scope,
                scope.random.choose<Span>({
                    {when(!arrays.empty(), 5), [&] { return scope.random.pickFrom(arrays); }},
                    {when(!spans.empty(), 2), [&] { return scope.random.pickFrom(spans); }},
                    {2, [&] { return inputWindow(scope, scope.draft.randomType(), scope.random.between(1, 6)); }},
                }));
}

Span spanLike(const Scope& scope, const Span& first) {
  bool generic = first.space.empty();
  auto spans = filter(spansInScope(scope), [&](const Span& span) {
    return span.type == first.type && span.count >= first.count && span.writable >= first.writable &&
           (generic ? span.space != "constant" : span.space == first.space);
  });
  bool acceptsInput = !first.writable && (generic || first.space == "global");
  Span other = scope.random.choose<Span>({
      {when(!spans.empty(), 20), [&] { return scope.random.pickFrom(spans); }},
      {when(acceptsInput, 20), [&] { return inputWindow(scope, first.type, first.count); }},
      {1, [&] { return first; }},
  });
  Span result = first;
  result.pointer =
      format("({})({} + {})", first.pointerType(), other.pointer, scope.random.between(0, other.count - first.count));
  return result;
}

Text readMemory(const Scope& scope, Type type, Spread spread) {
  Random& random = scope.random;
  bool varies = spread == Spread::Item;
  auto owned = unguardedBuffers(scope);
  auto exchanges = filter(scope.exchanges, [&](const Exchange& exchange) {
    return exchange.mode == Exchange::Mode::ReadOnly ? spread >= Spread::Group
                                                     : exchange.mode == Exchange::Mode::Owned && varies;
  });
  auto converted = [&](const Place& place) { return convert(random, place.text, place.type, type); };
  Type loaded = random.percent(70) ? type : scope.draft.randomType();
  return random.choose<Text>({
      {10, [&] { return converted({loadInput(scope, loaded, spread), loaded}); }},
      {when(spread == Spread::Group, 4), [&] { return loadDisguisedConstant(scope, type); }},
      {when(varies && !owned.empty(), 3), [&] { return converted(ownElement(scope, random.pickFrom(owned))); }},
      {when(varies && scope.draft.usesAggregates, 2), [&] { return loadThroughSpan(scope, type); }},
      {when(!exchanges.empty(), 12),
       [&] {
         Exchange exchange = random.pickFrom(exchanges);
         return converted({readExchange(scope, exchange, spread), exchange.type});
       }},
  });
}

Text writeMemory(const Scope& scope) {
  Random& random = scope.random;
  auto spans = filter(spansInScope(scope), [](const Span& span) { return span.writable && span.count > 1; });
  auto exchanges =
      filter(scope.exchanges, [](const Exchange& exchange) { return exchange.mode != Exchange::Mode::ReadOnly; });
  return random.choose<Text>({
      {4, [&] { return storeOwned(scope); }},
      {when(!spans.empty(), 3), [&] { return storeThroughSpan(scope, narrow(scope, random.pickFrom(spans))); }},
      {when(!exchanges.empty(), 5), [&] { return writeExchange(scope, random.pickFrom(exchanges)); }},
  });
}

} // namespace clarify::generator

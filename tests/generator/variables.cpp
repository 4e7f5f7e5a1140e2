// Private variables, arrays, structs and pointers, and constant tables.

#include "generator/grammar.hpp"

namespace clarify::generator {
namespace {

Text extent(int count) { return count == 0 ? "" : format("[{}]", count); }

template <class Element> Text initializerList(int count, const Element& element) {
  if (count == 0)
    return element();
  Text text = element();
  for (int i = 1; i < count; ++i)
    text += ", " + element();
  return "{" + text + "}";
}

/// Applies `visit` to every value in the variable, in loops where it has arrays. It also gets the loops' counters.
template <class Visit> Text forEachValue(const Scope& scope, const Variable& variable, const Visit& visit) {
  auto within = [&](const Scope& outer, const Text& array, int count, const auto& body) {
    if (count == 0)
      return body(outer, array);
    Scope inner = outer;
    Text counter = scope.draft.newName("i");
    inner.indexes.push_back({counter, count - 1});
    return format("for (int {0} = 0; {0} < {1}; {0}++) {2}\n", counter, count,
                  braces(body(inner, format("{}[{}]", array, counter))));
  };
  return within(scope, variable.name, variable.count, [&](const Scope& outer, const Text& object) {
    Text text;
    for (const Member& member : variable.members)
      text += within(outer, object + member.suffix, member.count,
                     [&](const Scope& inner, const Text& value) { return visit(inner, Place{value, member.type}); });
    return text;
  });
}

Text fill(const Scope& scope, const Variable& variable) {
  return forEachValue(scope, variable, [&](const Scope& inner, const Place& place) {
    return format("{} = {};\n", place.text, expression(inner, place.type, variable.spread, 0));
  });
}

Text declareArray(Scope& scope) {
  Random& random = scope.random;
  Type type = scope.draft.randomType();
  int count = random.percent(90) ? random.between(2, 6) : random.between(7, 40);
  Variable array{
      scope.draft.newName("a"), {{"", type, count}}, random.percent(80) ? Spread::Item : scope.randomSpread()};
  array.count = random.percent(15) ? random.between(2, 3) : 0;
  Text declarator = format("{} {}{}[{}]", type, array.name, extent(array.count), count);
  auto listOf = [&](const auto& element) { return format("{} = {};\n", declarator, initializerList(count, element)); };
  Text text = random.choose<Text>({
      {4, [&] { return declarator + ";\n" + fill(scope, array); }},
      {2, [&] { return declarator + " = {0};\n"; }},
      {when(array.count == 0, 2), [&] { return listOf([&] { return randomLiteral(random, type); }); }},
      {when(array.count == 0 && count <= 4, 2),
       [&] { return listOf([&] { return expression(scope, type, array.spread, 0); }); }},
  });
  scope.variables.push_back(array);
  return text;
}

Text declareStruct(Scope& scope) {
  Random& random = scope.random;
  Text type = scope.draft.newName("Record");
  Variable record{scope.draft.newName("s")};
  Text fields;
  for (int i = 0, count = random.between(2, 3); i < count; ++i) {
    Member member{format(".m{}", i), random.percent(50) ? randomScalarType(random) : scope.draft.randomType(),
                  random.percent(30) ? random.between(2, 3) : 0};
    fields += format("{} m{}{};\n", member.type, i, extent(member.count));
    record.members.push_back(member);
  }
  scope.draft.definitions.push_back({type, format("typedef struct {} {};\n", braces(fields), type)});
  record.count = random.percent(40) ? random.between(2, 3) : 0;
  Text text = format("{} {}{}", type, record.name, extent(record.count));
  text += random.percent(30) ? " = {0};\n" : ";\n" + fill(scope, record);
  scope.variables.push_back(record);
  return text;
}

void defineTable(Scope& scope) {
  Type type = scope.draft.randomType();
  int count = scope.random.between(2, 17);
  Text name = scope.draft.newName("table");
  Text values = initializerList(count, [&] { return randomLiteral(scope.random, type); });
  scope.draft.definitions.push_back({name, format("constant {} {}[{}] = {};\n", type, name, count, values)});
  scope.variables.push_back({name, {{"", type, count}}, Spread::Launch, false, 0, "constant"});
}

Text copyStruct(const Scope& scope, const Variable& records) {
  auto element = [&] {
    return format("{}[{}]", records.name, indexBelow(scope, scope.randomSpread(), records.count).text);
  };
  return format("{} = {};\n", element(), element());
}

/// Only what was declared before a pointer is sure to live as long as it does.
Text repoint(const Scope& scope, const Variable& pointer) {
  Scope earlier = scope;
  auto position = std::ranges::find(earlier.variables, pointer.name, &Variable::name);
  earlier.variables.erase(position, earlier.variables.end());
  const Member& target = pointer.members[0];
  Span current{pointer.name, pointer.space, target.type, target.count, pointer.writable};
  return format("{} = {};\n", pointer.name, spanLike(earlier, current).pointer);
}

Place someComponents(Random& random, const Place& vector) {
  int first = random.below(vector.type.width);
  int second = (first + random.between(1, vector.type.width - 1)) % vector.type.width;
  if (random.percent(60))
    return {format("{}.s{:x}", vector.text, first), vector.type.element()};
  return {format("{}.s{:x}{:x}", vector.text, first, second), vector.type.withWidth(2)};
}

/// Defines a function that gives 32 bits which depend on all of a value, but not on the bits of a NaN.
Text digestFunction(Draft& draft, Type type) {
  Text name = format("digest_{}", type);
  if (std::ranges::count(draft.definitions, name, &Draft::Definition::name) != 0)
    return name;
  Text value = type.elementBytes == 8 ? "(uint)v + (uint)(v >> 32) * 7u" : "v";
  if (type.width == 3) {
    value = format("{0}(v.x) + {0}(v.y) * 3u + {0}(v.z) * 5u", digestFunction(draft, type.element()));
  } else if (type.isVector()) {
    value =
        format("{0}(v.lo) + {0}(v.hi) * {1}u", digestFunction(draft, type.withWidth(type.width / 2)), type.width + 1);
  } else if (type.isFloating()) {
    Type bits = type.as(Type::Kind::Unsigned);
    value = format("v != v ? 1u : {}(as_{}(v))", digestFunction(draft, bits), bits);
  }
  draft.definitions.push_back({name, format("static uint {}({} v) {{ return {}; }}\n", name, type, value)});
  return name;
}

} // namespace

Place placeIn(const Scope& scope, const Variable& variable, Spread spread) {
  auto subscript = [&](int count) {
    return count == 0 ? "" : format("[{}]", indexBelow(scope, std::min(spread, scope.randomSpread()), count).text);
  };
  Member member = scope.random.pickFrom(variable.members);
  Text object = variable.name + subscript(variable.count);
  return {object + member.suffix + subscript(member.count), member.type};
}

Text assignTo(const Scope& scope, const Place& place, Spread spread) {
  Place target = place.type.isVector() && scope.random.percent(35) ? someComponents(scope.random, place) : place;
  Text value = scope.random.percent(55)
                   ? combine(scope, target.type, target.text, expression(scope, target.type, spread, 1))
                   : expression(scope, target.type, spread);
  return format("{} = {};\n", target.text, value);
}

Text declareValue(Scope& scope, Type type, Spread spread) {
  // A variable that starts out uniform and later varies is the harder case.
  Text value = expression(scope, type, std::min(spread, scope.randomSpread()), 1);
  scope.variables.push_back({scope.draft.newName("v"), {{"", type}}, spread});
  return format("{} {} = {};\n", type, scope.variables.back().name, value);
}

Text declareAggregate(Scope& scope) {
  if (scope.random.percent(20))
    defineTable(scope);
  return scope.random.percent(70) ? declareArray(scope) : declareStruct(scope);
}

Text declarePointer(Scope& scope) {
  Span span = randomSpan(scope);
  if (scope.draft.usesOpenCl3 && span.space != "constant" && scope.random.percent(60))
    span.space.clear();
  Text value = span.pointer;
  if (scope.random.percent(65))
    value = format("{} ? ({}){} : {}", condition(scope, scope.randomSpread(), 0), span.pointerType(), value,
                   spanLike(scope, span).pointer);
  scope.variables.push_back(span.asVariable(scope.draft.newName("p")));
  return format("{} {} = {};\n", span.pointerType(), scope.variables.back().name, value);
}

Text assignVariable(const Scope& scope) {
  Random& random = scope.random;
  auto targets = filter(scope.variables, [](const Variable& v) { return v.writable && v.control <= v.spread; });
  auto records = filter(scope.variables, [](const Variable& v) { return v.count > 0 && v.members.size() > 1; });
  auto pointers = filter(scope.variables, [](const Variable& v) { return v.isPointer; });
  return random.choose<Text>({
      {when(!targets.empty(), 12),
       [&] {
         Variable target = random.pickFrom(targets);
         Spread spread = random.percent(70) ? target.spread : std::min(target.spread, scope.randomSpread());
         return assignTo(scope, placeIn(scope, target, target.spread), spread);
       }},
      {when(!records.empty(), 3), [&] { return copyStruct(scope, random.pickFrom(records)); }},
      {when(!pointers.empty(), 3), [&] { return repoint(scope, random.pickFrom(pointers)); }},
      {1, [&] { return hashValue(scope, {expression(scope, uintType, Spread::Item), uintType}); }},
  });
}

Text hashValue(const Scope& scope, const Place& value) {
  bool plain = !value.type.isFloating() && !value.type.isVector() && value.type.elementBytes <= 4;
  Text digest = plain ? value.text : format("{}({})", digestFunction(scope.draft, value.type), value.text);
  return format("{0} = {0} * 31u + {1};\n", scope.hash, digest);
}

Text hashVariables(const Scope& scope, std::size_t skipped) {
  Text text;
  for (std::size_t i = skipped; i < scope.variables.size(); ++i) {
    const Variable& variable = scope.variables[i];
    text += scope.draft.part("", [&] {
      return variable.writable && !variable.isPointer ? forEachValue(scope, variable, hashValue)
                                                      : hashValue(scope, placeIn(scope, variable, Spread::Item));
    });
  }
  return text;
}

} // namespace clarify::generator

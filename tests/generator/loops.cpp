// Loops of every form. Each has a counter or a pointer that only its header changes, and so ends after a few trips.

#include "generator/grammar.hpp"

namespace clarify::generator {
namespace {

struct Loop {
  const Scope& outer;
  Scope inner;
  Spread header; ///< Of the start and the bound. Jumps from the body may spread further.
  Text counter;
  /// An outermost loop may be long enough to be unrolled only in part.
  int mostTrips = outer.depth == 0 && outer.random.percent(25) ? 21 : 5;

  Text bound() const {
    return outer.random.percent(25) ? number(outer, outer.random.between(2, mostTrips))
                                    : indexBelow(outer, header, mostTrips + 1).text;
  }
  const char* counterType() const {
    return outer.random.pick({"int", "int", "int", "uint", "uint", "size_t", "uchar", "short"});
  }

  /// The statements, in which the counter is at most `highest`.
  Text body(int highest) {
    inner.indexes.push_back({counter, highest, header});
    return body();
  }
  Text body() {
    if (!outer.draft.usesGoto || outer.random.percent(75))
      return statements(inner);
    Text label = outer.draft.newName("next");
    inner.jumps.push_back({format("goto {};", label), inner.jumps.back().spread});
    return format("{}\n{}:;\n", braces(statements(inner)), label);
  }
};

Text countUp(Loop& loop) {
  Random& random = loop.outer.random;
  Text start = random.percent(70) ? "0" : indexBelow(loop.outer, loop.header, 3).text;
  return format("for ({0} {1} = {2}; {1} {3} {4}; {1} += {5}) {6}\n", loop.counterType(), loop.counter, start,
                random.pick({"<", "<", "<="}), loop.bound(), random.pick({1, 1, 1, 2}),
                braces(loop.body(loop.mostTrips)));
}

Text countDown(Loop& loop) {
  return format("for ({0} {1} = {2}; {1} > 0; {1}{3}) {4}\n", loop.counterType(), loop.counter, loop.bound(),
                loop.outer.random.pick({"--", "--", " >>= 1"}), braces(loop.body(loop.mostTrips)));
}

/// The work-items share out a range, as in `for (i = id; i < count; i += size)`.
Text stride(Loop& loop) {
  Random& random = loop.outer.random;
  Index start = index(loop.outer, loop.header, 0);
  int step = start.highest + 1;
  int end = random.between(1, 3 * step);
  return format("for ({0} {1} = {2}; {1} < {3}; {1} += {4}) {5}\n", random.pick({"int", "uint", "size_t"}),
                loop.counter, start.text, number(loop.outer, end), number(loop.outer, step),
                braces(loop.body(end - 1)));
}

/// A window that slides with an index, as in a stencil.
Text window(Loop& loop) {
  Index start = index(loop.outer, loop.header, 0);
  int length = loop.outer.random.between(2, 4);
  return format("for (int {0} = {1}; {0} < {1} + {2}; {0}++) {3}\n", loop.counter, start.text,
                number(loop.outer, length), braces(loop.body(start.highest + length - 1)));
}

Text whileLoop(Loop& loop) {
  Text declaration = format("{} {} = 0;\n", loop.counterType(), loop.counter);
  Text test = format("{}++ < {}", loop.counter, loop.outer.random.between(2, loop.mostTrips));
  Text body = loop.body(loop.mostTrips);
  Text goesOn = condition(loop.outer, loop.header);
  return declaration +
         loop.outer.random.choose<Text>({
             {2, [&] { return format("while ({} && ({})) {}\n", test, goesOn, braces(body)); }},
             {2, [&] { return format("do {} while ({} && ({}));\n", braces(body), test, goesOn); }},
             {1, [&] { return format("for (;;) {}\n", braces(format("if (!({})) break;\n{}", test, body))); }},
         });
}

Text walkPointer(Loop& loop) {
  Span span = randomSpan(loop.outer);
  Text pointer = loop.outer.draft.newName("w");
  Text length = indexBelow(loop.outer, loop.header, std::min(span.count, loop.mostTrips) + 1).text;
  loop.inner.variables.push_back(
      {format("(*{})", pointer), {{"", span.type}}, Spread::Item, span.writable, 0, span.space});
  Text body = loop.body();
  return format("{0} {1} = {2};\nfor ({0} {1}End = {1} + {3}; {1} {4} {1}End; {1}++) {5}\n", span.pointerType(),
                pointer, span.pointer, length, loop.outer.random.pick({"!=", "<"}),
                braces(hashValue(loop.inner, {format("(*{})", pointer), span.type}) + body));
}

/// A cycle with two entries.
Text irreducibleLoop(const Scope& scope) {
  Spread spread = scope.randomSpread();
  Scope inner = scope.under(spread);
  Text name = scope.draft.newName("cycle");
  return format("int {0} = 0;\nif ({1}) goto {0}Middle;\n{0}Top: {2}\n{0}Middle: {3}\nif ({0}++ < {4}) goto {0}Top;\n",
                name, condition(scope, spread), braces(statements(inner)), braces(statements(inner)),
                indexBelow(scope, spread, 4).text);
}

} // namespace

Text loop(const Scope& scope) {
  Draft& draft = scope.draft;
  if (draft.usesGoto && scope.random.percent(10))
    return irreducibleLoop(scope);

  Spread header = scope.randomSpread();
  Spread exits = scope.random.percent(50) ? header : std::max(header, scope.randomSpread());
  Loop loop{scope, scope.under(exits), header, draft.newName("i")};
  std::erase_if(loop.inner.jumps,
                [](const Jump& jump) { return jump.statement == "break;" || jump.statement == "continue;"; });
  Text label;
  if (draft.usesGoto && scope.random.percent(60)) {
    label = draft.newName("done");
    loop.inner.jumps.push_back({format("goto {};", label), exits});
  }
  loop.inner.jumps.push_back({"continue;", exits});
  loop.inner.jumps.push_back({"break;", exits});

  Text text = scope.random.choose<Text>({
      {6, [&] { return countUp(loop); }},
      {2, [&] { return countDown(loop); }},
      {2, [&] { return stride(loop); }},
      {1, [&] { return window(loop); }},
      {5, [&] { return whileLoop(loop); }},
      {2, [&] { return walkPointer(loop); }},
  });
  return label.empty() ? text : format("{}{}:;\n", text, label);
}

} // namespace clarify::generator

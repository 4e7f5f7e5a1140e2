// Statements that may be faulty, depending on the data and the path. What the kernel computes afterwards is fixed all
// the same, except after a divergent barrier.

#include "generator/grammar.hpp"

namespace clarify::generator {
namespace {

using Kind = Argument::Kind;

constexpr int sharedCount = 1 << 14;

Text below(const Scope& scope, int count) {
  return format("(int)({})", indexBelow(scope, scope.randomSpread(), count).text);
}

Text maybe(const Scope& scope) { return format("if ({})", condition(scope, scope.randomSpread())); }

Text use(const Scope& scope, const Text& value) { return format("{} += {};", scope.hash, value); }

Text subscript(const Scope& scope) {
  return scope.random.percent(50)
             ? format("int cells[4] = {{0}}; cells[{}] = 1; {}", below(scope, 6), use(scope, "cells[1]"))
             : format("int rows[3][4] = {{0}}; private int* row = rows[1]; {}",
                      use(scope, format("row[{}]", below(scope, 6))));
}

Text arithmetic(const Scope& scope) {
  Random& random = scope.random;
  return random.choose<Text>({
      {3, [&] { return use(scope, format("{} * {}", below(scope, 999), number(scope, 1 << random.between(21, 29)))); }},
      {2, [&] { return use(scope, format("INT_MAX - {} + {}", number(scope, random.below(40)), below(scope, 60))); }},
      {2, [&] { return use(scope, format("100 / ({} - {})", below(scope, 9), random.below(9))); }},
      {1, [&] { return format("(void)convert_uchar({} * 9.0f);", below(scope, 60)); }},
      {1, [&] { return format("(void)clamp(1, {}, 5);", below(scope, 9)); }},
      {1, [&] { return format("(void)mul24({} * 1000000, 2);", below(scope, 20)); }},
  });
}

Text unsetValue(const Scope& scope) {
  const Text decide = format("> 0) {}", use(scope, "1"));
  if (scope.random.percent(50))
    return format("int maybeSet; {} maybeSet = 1; if (maybeSet {}", maybe(scope), decide);
  return format("int cells[4]; for (int cell = 0; cell < {}; ++cell) cells[cell] = cell; if (cells[{}] {}",
                number(scope, scope.random.between(3, 4)), below(scope, 4), decide);
}

/// Mostly affine, so that the proofs have a say.
Text sharedIndex(const Scope& scope) {
  Random& random = scope.random;
  const Text step = number(scope, random.pick({1, 2, 3, 4, 8}));
  const char* row = scope.draft.geometry.dimensions > 1 ? "y" : "1";
  return random.choose<Text>({
      {3, [&] { return format("id * {} + {}", step, below(scope, 4)); }},
      {2, [&] { return format("{} * {} + x", row, number(scope, random.between(1, 80))); }},
      {2, [&] { return format("2 * x - (x & ({0} - 1)) + {1} * {0}", step, random.below(3)); }},
      {2, [&] { return format("x % {0} * {1} + x / {0}", step, number(scope, random.between(1, 80))); }},
      {1, [&] { return below(scope, sharedCount); }},
  });
}

Text earlyRead(const Scope& scope) {
  return format("barrier(CLK_LOCAL_MEM_FENCE); event_t copy = async_work_group_copy(staged, planted, 8, 0); "
                "{} (void)*(volatile local int*)(staged + {}); wait_group_events(1, &copy);",
                maybe(scope), below(scope, 8));
}

Text faultyText(const Scope& scope) {
  switch (scope.draft.fault) {
  case Fault::Subscript: return subscript(scope);
  case Fault::Arithmetic: return arithmetic(scope);
  case Fault::NonFinite: return format("(void)log((float){});", below(scope, 9));
  case Fault::Unset: return unsetValue(scope);
  case Fault::Misaligned: return use(scope, format("*(global int*)((global short*)planted + {})", below(scope, 9)));
  case Fault::AccessMode: return format("{} planted[id] = 1;", maybe(scope));
  case Fault::Aliasing: return format("planted[id] = 1; {} {}", maybe(scope), use(scope, "twin[id]"));
  case Fault::Printf: return format(R"(if (id == {}) printf("%d\n", 1.5f);)", scope.random.below(4));
  case Fault::Race: return format("planted[{}] += 1;", sharedIndex(scope));
  case Fault::Divergence: return maybe(scope) + " barrier(CLK_LOCAL_MEM_FENCE);";
  case Fault::EarlyRead: return earlyRead(scope);
  default: return "";
  }
}

} // namespace

void chooseFault(Draft& draft) {
  draft.fault = static_cast<Fault>(1 + draft.recipe.seed % static_cast<unsigned>(Fault::Last));
  draft.usesBarriers |= draft.fault >= Fault::Divergence;
  draft.usesGroups |= draft.usesBarriers;
}

void declarePlantedMemory(Draft& draft) {
  if (draft.fault < Fault::Misaligned)
    return;
  draft.arguments.push_back({draft.fault == Fault::AccessMode ? Kind::ReadOnly : Kind::Scratch, "planted", intType,
                             sharedCount + 80 * draft.geometry.items()});
  if (draft.fault == Fault::Aliasing)
    draft.arguments.push_back({Kind::SameAsPrevious, "twin", intType});
  if (draft.fault == Fault::EarlyRead)
    draft.localArrays.push_back({Kind::Local, "staged", intType, 8});
}

bool allowsFault(const Scope& scope) {
  const Draft& draft = scope.draft;
  return draft.fault > Fault::Overrun && !draft.hasFault && (draft.fault < Fault::Divergence || scope.allowsBarrier());
}

Text plantFault(const Scope& scope) {
  scope.draft.hasFault = true;
  return format("{{ {} }}\n", faultyText(scope));
}

} // namespace clarify::generator

// The whole kernel: its features, its body, and the definitions and arguments that the body came to need.

#include "generator/grammar.hpp"

namespace clarify::generator {
namespace {

using Kind = Argument::Kind;

constexpr const char* saveHash = "result[id] = h;\n";

void chooseFeatures(Draft& draft) {
  Random& random = draft.random;
  draft.usesOpenCl3 = random.percent(20) && draft.recipe.dialect != Dialect::OpenCl12;
  draft.usesBarriers = random.percent(30);
  draft.usesGroups = draft.usesBarriers || random.percent(20);
  if (draft.recipe.plantsFaults)
    chooseFault(draft);
  draft.usesVectors = random.percent(30);
  draft.usesAggregates = random.percent(35);
  draft.usesGoto = random.percent(35);
  draft.types = {random.pick({intType, uintType}), randomScalarType(random), randomScalarType(random)};
  if (draft.usesVectors)
    draft.types.back().width = randomVectorWidth(random);
  draft.geometry = randomGeometry(draft);
  int size = draft.recipe.size;
  draft.statementsLeft = std::min(random.between(1, size), random.between((size + 1) / 2, size));
}

Text declareVariables(Scope& scope) {
  Draft& draft = scope.draft;
  Text text = declareValue(scope, draft.randomType(), Spread::Item);
  for (int more = scope.random.below(3); more > 0; --more)
    text += draft.part("", [&] { return declareValue(scope, draft.randomType(), scope.randomSpread()); });
  if (draft.usesAggregates)
    text += draft.part("", [&] { return declareAggregate(scope); });
  for (int count = draft.usesBarriers ? scope.random.pick({1, 1, 2}) : 0; count > 0; --count)
    text += declareExchange(scope);
  return text;
}

/// The usual guard against a rounded-up range. Input buffers then end where it does.
Text rangeGuard(Scope& scope) {
  const char* name = scope.random.pick({"id", "x"});
  Index& guarded = *std::ranges::find(scope.indexes, name, &Index::text);
  guarded.highest -= scope.random.below(std::min(guarded.highest, 20) + 1);
  return format("{} < {}", name, number(scope, guarded.highest + 1));
}

Text writeStatements(Scope& scope) {
  Draft& draft = scope.draft;
  std::size_t parameters = scope.variables.size();
  Text text = "uint h = 1;\n" + declareVariables(scope);
  if (allowsFault(scope) && scope.random.percent(20))
    text += draft.part("", [&] { return plantFault(scope); });
  Text exit = format("{}return;", saveHash);
  if (draft.usesBarriers) {
    scope.jumps = {{exit, Spread::Group}};
    for (int kept = scope.random.below(3); draft.statementsLeft > kept;)
      text += statement(scope);
    Exchange& last = scope.exchanges.back();
    text += "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n";
    last.mode = Exchange::Mode::ReadOnly;
    text += hashValue(scope, {last.pointer + "[n - 1 - lid]", last.type});
  }
  // From here single work-items may return, so no barrier may follow.
  scope.control = Spread::Item;
  scope.jumps = {{exit, Spread::Item}};
  while (draft.statementsLeft > 0)
    text += statement(scope);
  return text + hashVariables(scope, parameters) + saveHash;
}

Text writeBody(Scope& scope) {
  if (scope.draft.usesBarriers || scope.random.percent(55))
    return writeStatements(scope);
  Text guard = rangeGuard(scope);
  Text text = writeStatements(scope);
  return scope.random.percent(50) ? format("if (!({})) return;\n{}", guard, text)
                                  : format("if ({}) {}\n", guard, braces(text));
}

Text parameter(const Argument& argument) {
  switch (argument.kind) {
  case Kind::Value: return format("{} {}", argument.type, argument.name);
  case Kind::Input: return format("global const {}* {}", argument.type, argument.name);
  case Kind::Local: return format("local {}* {}", argument.type, argument.name);
  case Kind::Scratch: return format("global {}* restrict {}", argument.type, argument.name);
  default: return format("global {}* {}", argument.type, argument.name);
  }
}

template <class Values, class Show> Text commaSeparated(const Values& values, const Show& show) {
  Text text;
  for (const auto& value : values)
    text += (text.empty() ? "" : ", ") + show(value);
  return text;
}

/// The macros through which helper functions see what the kernel sees.
Text helperMacros(const Draft& draft, const Text& ids) {
  std::vector<Argument> shared = draft.localArrays;
  shared.insert(shared.end(), draft.arguments.begin(), draft.arguments.end());
  Text idsOnOneLine = ids;
  std::ranges::replace(idsOnOneLine, '\n', ' ');
  return format("#define PARAMETERS {}\n#define ARGUMENTS {}\n#define IDS {}\n", commaSeparated(shared, parameter),
                commaSeparated(shared, [](const Argument& argument) { return argument.name; }), idsOnOneLine);
}

Text assembleSource(const Draft& draft, const Text& name, const Text& ids, const Text& body) {
  Text locals;
  for (const Argument& array : draft.localArrays)
    locals += format("local {} {}[{}];\n", array.type, array.name, array.count);
  Text source =
      format("kernel void {}({}) {}\n", name, commaSeparated(draft.arguments, parameter), braces(locals + ids + body));
  for (auto definition = draft.definitions.rbegin(); definition != draft.definitions.rend(); ++definition)
    if (source.find(definition->name) != Text::npos)
      source.insert(0, definition->text);
  if (source.find("PARAMETERS") != Text::npos)
    source = helperMacros(draft, ids) + source;
  return "#pragma OPENCL FP_CONTRACT OFF\n" + source;
}

/// The other buffers keep the kernel free of races and its barriers uniform, and so must stay whole.
void plantOverruns(Draft& draft) {
  for (Argument& argument : draft.arguments) {
    bool holdsData = argument.name.starts_with("in") || argument.name.starts_with("out");
    if (holdsData && argument.count > 1 && draft.random.percent(60))
      argument.count -= draft.random.percent(50) ? 1 : draft.random.between(1, argument.count - 1);
  }
}

test::Range rangeOf(const Geometry& geometry) {
  test::Range range;
  for (int d = 0; d < geometry.dimensions; ++d) {
    range.global.push_back(geometry.global[d]);
    range.offset.push_back(geometry.offset[d]);
    if (geometry.givesLocalSize)
      range.local.push_back(geometry.local[d]);
  }
  return range;
}

} // namespace

GeneratedKernel generateKernel(const Recipe& recipe) {
  Draft draft(recipe);
  chooseFeatures(draft);
  draft.arguments.push_back({Kind::Output, "result", uintType, draft.geometry.items()});
  declarePlantedMemory(draft);
  Scope scope{draft};
  const Argument& scalar = draft.addArgument(Kind::Value, "u", draft.randomType(), 1);
  scope.variables.push_back({scalar.name, {{"", scalar.type}}, Spread::Launch, false});
  Text ids = declareIds(scope);
  scope.idCount = scope.indexes.size();
  Text body = writeBody(scope);
  if (draft.fault == Fault::Overrun)
    plantOverruns(draft);

  for (Argument& argument : draft.arguments)
    if (argument.bytes.empty() && argument.kind != Kind::Local && argument.kind != Kind::SameAsPrevious)
      argument.bytes = randomBytes(draft.random, argument.type, argument.count);
  Text name = format("seed{}", recipe.seed);
  return {.name = name,
          .source = assembleSource(draft, name, ids, body),
          .buildOptions = draft.usesOpenCl3 ? "-w -cl-std=CL3.0" : "-w",
          .range = rangeOf(draft.geometry),
          .arguments = {draft.arguments.begin(), draft.arguments.end()},
          .partCount = draft.partCount};
}

} // namespace clarify::generator

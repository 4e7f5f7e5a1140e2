// The range of the launch, and the ids through which the kernel sees it.

#include "generator/grammar.hpp"

namespace clarify::generator {
namespace {

constexpr int mostItems = 1200;
constexpr int largestGroup = 256;
constexpr std::uint64_t largestPlainOffset = 300;

Geometry randomSizes(Random& random) {
  Geometry geometry{.dimensions = random.pick({1, 1, 1, 2, 2, 2, 3})};
  const std::array local{
      random.pick({1, 2, 3, 4, 5, 7, 8, 8, 12, 16, 16, 16, 17, 24, 31, 32, 32, 33, 64, 64, 65, 100, 128}),
      random.pick({1, 2, 3, 4, 4, 5, 8, 9}), random.pick({1, 2, 3})};
  for (int d = 0; d < geometry.dimensions; ++d) {
    geometry.local[d] = local[d];
    geometry.global[d] = local[d] * random.between(1, local[d] < 8 && d == 0 ? 20 : 4 - d);
  }
  return geometry;
}

/// Some offsets make a 32-bit copy of the global id wrap in the middle of a gang.
std::uint64_t randomOffset(Random& random) {
  if (random.percent(85))
    return random.below(largestPlainOffset);
  return (std::uint64_t{1} << random.pick({31, 32})) - random.between(1, 20);
}

Text idFromZero(const Scope& scope, int dimension) {
  if (scope.draft.geometry.offset[dimension] == 0)
    return format("get_global_id({})", dimension);
  return format("get_global_id({0}) - get_global_offset({0})", dimension);
}

Text globalSize(const Scope& scope, int dimension) {
  return scope.random.percent(30) ? format("get_global_size({})", dimension)
                                  : number(scope, scope.draft.geometry.global[dimension]);
}

/// The position in row-major order, from the functions that give each dimension's position and size.
Text linearId(int dimensions, const char* position, const char* size) {
  Text text = format("{}({})", position, dimensions - 1);
  for (int d = dimensions - 2; d >= 0; --d)
    text = format("({0}) * {1}({2}) + {3}({2})", text, size, d, position);
  return text;
}

Text declareGroupIds(Scope& scope, const char* type) {
  const Geometry& geometry = scope.draft.geometry;
  Text size = "get_local_size(0)";
  for (int d = 0; d < geometry.dimensions; ++d) {
    if (d > 0)
      size += format(" * get_local_size({})", d);
    scope.indexes.push_back(
        {format("get_local_id({})", d), geometry.local[d] - 1, d == 0 ? Spread::Item : Spread::Row});
    scope.indexes.push_back({format("get_group_id({})", d), geometry.groups(d) - 1, Spread::Group});
  }
  scope.indexes.push_back({"lid", geometry.groupSize() - 1, Spread::Item});
  scope.indexes.push_back({"group", geometry.groupCount() - 1, Spread::Group});
  scope.indexes.push_back({"n", geometry.groupSize(), Spread::Group});
  // These are the same throughout a group, which a compiler is unlikely to know.
  scope.indexes.push_back({format("(x / {})", geometry.local[0]), geometry.groups(0) - 1, Spread::Group});
  scope.indexes.push_back({"(x - get_local_id(0))", geometry.global[0] - 1, Spread::Group});
  return format("const {0} lid = {1};\nconst {0} group = {2};\nconst {0} n = {3};\n", type,
                linearId(geometry.dimensions, "get_local_id", "get_local_size"),
                linearId(geometry.dimensions, "get_group_id", "get_num_groups"), size);
}

} // namespace

Geometry randomGeometry(Draft& draft) {
  Random& random = draft.random;
  Geometry geometry;
  do
    geometry = randomSizes(random);
  while (geometry.items() > mostItems || geometry.groupSize() > largestGroup);
  geometry.givesLocalSize = draft.usesGroups || random.percent(55);
  bool ragged = (!geometry.givesLocalSize || draft.usesOpenCl3) && random.percent(50);
  bool shifted = random.percent(25);
  for (int d = 0; d < geometry.dimensions; ++d) {
    geometry.global[d] += ragged ? random.below(geometry.local[d]) : 0;
    geometry.offset[d] = shifted ? randomOffset(random) : 0;
  }
  return geometry;
}

Text declareIds(Scope& scope) {
  const Geometry& geometry = scope.draft.geometry;
  const char* type = scope.random.pick({"int", "int", "int", "uint", "uint", "size_t", "size_t", "long"});
  Text text;
  for (int d = 0; d < geometry.dimensions; ++d) {
    Text name(1, "xyz"[d]);
    Spread spread = d == 0 ? Spread::Item : Spread::Row;
    text += format("const {} {} = {};\n", type, name, idFromZero(scope, d));
    scope.indexes.push_back({name, geometry.global[d] - 1, spread});
    if (geometry.offset[d] <= largestPlainOffset)
      scope.indexes.push_back(
          {format("get_global_id({})", d), static_cast<int>(geometry.offset[d]) + geometry.global[d] - 1, spread});
  }
  Text row = geometry.dimensions == 3 ? format("(z * {} + y)", globalSize(scope, 1)) : "y";
  text += format("const {} id = {};\n", type,
                 geometry.dimensions == 1 ? "x" : format("{} * {} + x", row, globalSize(scope, 0)));
  scope.indexes.push_back({"id", geometry.items() - 1, Spread::Item});
  return scope.draft.usesGroups ? text + declareGroupIds(scope, type) : text;
}

} // namespace clarify::generator

#include "trial.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace clarify::bench {
namespace {

void modularPower(Trial& trial) {
  constexpr int count = 1 << 21;
  constexpr cl_ulong modulus = (cl_ulong{1} << 61) - 1;
  auto bases = trial.random<cl_ulong>(count, 2, 0x1p60), exponents = trial.random<cl_ulong>(count, 1, 0x1p48);
  auto b = trial.upload(bases), e = trial.upload(exponents), out = trial.allocate<cl_ulong>(count);
  auto kernel = trial.kernel("modular_power");
  trial.measure([&] { trial.launch(kernel, {{count}, {64}}, b, e, out); });

  auto powers = trial.read(out);
  for (std::size_t i : trial.sample(count)) {
    __uint128_t power = 1, square = bases[i];
    for (cl_ulong bits = exponents[i]; bits != 0; bits >>= 1, square = square * square % modulus)
      if ((bits & 1) != 0)
        power = power * square % modulus;
    for (int shift : {0, 32})
      trial.expect(i, static_cast<cl_uint>(powers[i] >> shift), static_cast<cl_uint>(power >> shift));
  }
}

void breadthFirst(Trial& trial) {
  constexpr int nodes = 1 << 19, group = 64;
  std::vector<int> firstEdge = trial.random<int>(nodes + 1, 1, 16);
  std::exclusive_scan(firstEdge.begin(), firstEdge.end(), firstEdge.begin(), 0);
  auto targets = trial.random<int>(firstEdge.back(), 0, nodes);
  auto starts = trial.upload(firstEdge), edges = trial.upload(targets), levels = trial.allocate<int>(nodes);
  std::array frontiers{trial.allocate<int>(nodes), trial.allocate<int>(nodes)};
  auto begin = trial.kernel("begin"), expand = trial.kernel("expand");
  trial.measure([&] {
    trial.launch(begin, {{nodes}, {group}}, levels, frontiers[0]);
    for (int level = 0, size = 1; size > 0; ++level) {
      auto nextSize = trial.upload<int>({0});
      std::size_t items = (size + group - 1) / group * group;
      trial.launch(expand, {{items}, {group}}, starts, edges, levels, frontiers[level % 2], size,
                   frontiers[1 - level % 2], nextSize, level + 1);
      size = trial.read(nextSize)[0];
    }
  });

  std::vector<int> expected(nodes, -1), queue{0};
  expected[0] = 0;
  for (std::size_t i = 0; i < queue.size(); ++i)
    for (int edge = firstEdge[queue[i]]; edge < firstEdge[queue[i] + 1]; ++edge)
      if (expected[targets[edge]] < 0)
        expected[queue.emplace_back(targets[edge])] = expected[queue[i]] + 1;
  auto actual = trial.read(levels);
  for (int node = 0; node < nodes; ++node)
    trial.expect(node, actual[node], expected[node]);
}

void binarySearch(Trial& trial) {
  constexpr int size = 200'000, count = 1 << 22;
  auto sorted = trial.random<cl_uint>(size, 0, 1e9), keys = trial.random<cl_uint>(count, 0, 1e9);
  std::ranges::sort(sorted);
  auto table = trial.upload(sorted), in = trial.upload(keys), out = trial.allocate<cl_uint>(count);
  auto kernel = trial.kernel("lower_bound");
  trial.measure([&] { trial.launch(kernel, {{count}, {256}}, table, size, in, out); });

  auto positions = trial.read(out);
  for (std::size_t i : trial.sample(count))
    trial.expect(i, positions[i], std::ranges::lower_bound(sorted, keys[i]) - sorted.begin());
}

void editDistance(Trial& trial) {
  constexpr int count = 1 << 19, longest = 32, patternLength = 24;
  auto words = trial.random<char>(count * longest, 'a', 'e'), pattern = trial.random<char>(patternLength, 'a', 'e');
  auto lengths = trial.random<int>(count, longest / 2.0, longest + 1);
  auto text = trial.upload(words), wanted = trial.upload(pattern);
  auto sizes = trial.upload(lengths), out = trial.allocate<int>(count);
  auto kernel = trial.kernel("edit_distance");
  trial.measure([&] { trial.launch(kernel, {{count}, {64}}, text, sizes, wanted, patternLength, out); });

  auto distances = trial.read(out);
  for (std::size_t word : trial.sample(count)) {
    int cost[longest + 1][patternLength + 1];
    for (int i = 0; i <= lengths[word]; ++i)
      for (int j = 0; j <= patternLength; ++j)
        cost[i][j] = i == 0 || j == 0
                         ? i + j
                         : std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                                     cost[i - 1][j - 1] + (words[word * longest + i - 1] != pattern[j - 1])});
    trial.expect(word, distances[word], cost[lengths[word]][patternLength]);
  }
}

void collatz(Trial& trial) {
  constexpr int count = 1 << 21;
  auto out = trial.allocate<cl_ushort>(count);
  auto kernel = trial.kernel("collatz");
  trial.measure([&] { trial.launch(kernel, {{count}}, out); });

  auto lengths = trial.read(out);
  for (std::size_t i : trial.sample(count)) {
    int steps = 0;
    for (std::size_t value = i + 1; value != 1; ++steps)
      value = value % 2 == 0 ? value / 2 : 3 * value + 1;
    trial.expect(i, lengths[i], steps);
  }
}

} // namespace

std::span<const Workload> integerWorkloads() {
  static constexpr Workload workloads[] = {
      {"modular_power", modularPower},
      {"breadth_first", breadthFirst},
      {"binary_search", binarySearch},
      {"edit_distance", editDistance},
      {"collatz", collatz},
  };
  return workloads;
}

} // namespace clarify::bench

// Work-group and sub-group functions against their definitions, in groups whose last sub-group is short.
#include "language/element_wise.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <span>

namespace clarify::test {
namespace {

using Values = std::span<const std::int64_t>;
using Definition = std::int64_t (*)(Values group, std::size_t id);

constexpr std::size_t groupSize = 75;
constexpr std::size_t subGroupSize = 32;

/// `definition` is given the values of each run of `runSize` work-items in a group.
void expectDefinition(const char* expression, std::size_t runSize, Definition definition) {
  std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed)
  std::vector<std::int64_t> values(3 * groupSize);
  for (std::int64_t& value : values)
    value = static_cast<std::int64_t>(random()) >> 20;

  std::vector<std::int64_t> expected;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t id = i % groupSize % runSize;
    expected.push_back(
        definition(Values(values).subspan(i - id, std::min(runSize, groupSize - (i - id) % groupSize)), id));
  }
  EXPECT_EQ(evaluate<std::int64_t>(expression, values, values, {.global = {values.size()}, .local = {groupSize}}),
            expected)
      << expression;
}

std::int64_t sum(Values values) { return std::reduce(values.begin(), values.end()); }
std::int64_t total(Values values, std::size_t) { return sum(values); }
std::int64_t sumBefore(Values values, std::size_t id) { return sum(values.first(id)); }
std::int64_t leastSoFar(Values values, std::size_t id) { return std::ranges::min(values.first(id + 1)); }
std::int64_t ninth(Values values, std::size_t) { return values[9]; }

TEST(GroupFunction, WorkGroupFunctionsSpanTheGroup) {
  expectDefinition("work_group_reduce_add(x)", groupSize, total);
  expectDefinition("work_group_scan_exclusive_add(x)", groupSize, sumBefore);
  expectDefinition("work_group_scan_inclusive_min(x)", groupSize, leastSoFar);
  expectDefinition("work_group_broadcast(work_group_broadcast(x, 9), 70)", groupSize, ninth);
  expectDefinition("work_group_any(i % 75 == 74) + 2 * work_group_all(i % 75)", groupSize,
                   [](Values, std::size_t) { return 1L; });
}

TEST(GroupFunction, SubGroupFunctionsSpanTheSubGroup) {
  expectDefinition("sub_group_reduce_add(x)", subGroupSize, total);
  expectDefinition("sub_group_scan_exclusive_add(x)", subGroupSize, sumBefore);
  expectDefinition("sub_group_scan_inclusive_min(x)", subGroupSize, leastSoFar);
  expectDefinition("sub_group_broadcast((long2)(0, x), 9).y", subGroupSize, ninth);
  expectDefinition("sub_group_clustered_reduce_add(x, 4)", 4, total);
  expectDefinition("sub_group_shuffle(x, get_sub_group_size() - 1 - get_sub_group_local_id())", subGroupSize,
                   [](Values values, std::size_t id) { return values[values.size() - 1 - id]; });
}

TEST(GroupFunction, BallotsSpanTheLargestSubGroupEvenInAShortOne) {
  expectDefinition("sub_group_ballot_find_msb((uint4)(~0u))", subGroupSize, [](Values, std::size_t) { return 31L; });
}

TEST(GroupFunction, SubGroupsNeedNoBuildOption) {
  const char* source = "kernel void k(global int* out) { out[get_sub_group_local_id()] = sub_group_reduce_add(2); }";
  EXPECT_EQ(run(source, 3, "", {.global = {3}, .local = {3}}), (std::vector{6, 6, 6}));
}

TEST(GroupFunction, NonUniformFunctionsSeeOnlyActiveWorkItems) {
  expectDefinition("x > 0 ? sub_group_non_uniform_scan_exclusive_add(x) : -1", subGroupSize,
                   [](Values values, std::size_t id) {
                     const auto addPositive = [](std::int64_t sum, std::int64_t x) { return sum + std::max(x, 0L); };
                     return values[id] > 0 ? std::accumulate(values.data(), &values[id], 0L, addPositive) : -1;
                   });
  expectDefinition("x > 0 ? sub_group_ballot_bit_count(sub_group_ballot(x & 1)) : 0", subGroupSize,
                   [](Values values, std::size_t id) {
                     return values[id] > 0 ? std::ranges::count_if(values, [](auto x) { return x % 2 == 1; }) : 0;
                   });
}

} // namespace
} // namespace clarify::test

#include "backend/table.hpp"
#include "support/device.hpp"

#include <gtest/gtest.h>

namespace clarify::test {
namespace {

/// The parameter is the local size.
class Barriers : public testing::TestWithParam<int> {
protected:
  static constexpr int groups = 3;

  /// `body` has `v`, which starts as the local id `l`, and TURN, which passes it to the work-item before. `counts` is
  /// also written, so that nothing about it can be proved. Expects each group's values to have gone round so many
  /// times.
  void expectTurns(const std::string& body, const std::vector<int>& turns) {
    const int size = GetParam();
    const Program program = device.build(R"(
      #define TURN ring[l] = v; barrier(CLK_LOCAL_MEM_FENCE); v = ring[(l + 1) % get_local_size(0)]; barrier(CLK_LOCAL_MEM_FENCE);
      kernel void k(global int* counts, global int* out, local int* ring) {
        int l = get_local_id(0), g = get_group_id(0), v = l;
        if (get_global_id(0) == 0) counts[3] = 0;
      )" + body + "out[get_global_id(0)] = v; }");
    auto out = device.upload(table(groups * size, [&](int i) { return i % size; }));
    const auto local = static_cast<std::size_t>(size);
    device.launch(program.kernel("k"), {.global = {groups * local}, .local = {local}}, device.upload<int>({2, 0, 5, 9}),
                  out, Local{local * sizeof(int)});
    EXPECT_EQ(device.read(out), table(groups * size, [&](int i) { return (i + turns[i / size]) % size; }));
  }

  Device device;
};

TEST_P(Barriers, InALoopOfTheGroupsOwnLength) { expectTurns("for (int t = 0; t < g; t++) { TURN }", {0, 1, 2}); }

TEST_P(Barriers, InALoopWhoseLengthIsInWritableMemory) {
  expectTurns("for (int t = 0; t < counts[g]; t++) { TURN }", {2, 0, 5});
}

TEST_P(Barriers, UnderAConditionThatOnlyLooksDivergent) {
  expectTurns("int n = counts[get_global_id(0) / get_local_size(0)]; if (n == 0) return; while (n--) { TURN }",
              {2, 0, 5});
}

TEST_P(Barriers, InBothArmsOfABranchInNestedLoops) {
  expectTurns("for (int a = 0; a <= g; a++) for (int b = 0; b < 3; b++) {"
              "  if (b == a) { TURN TURN continue; } else if (b == 2) break; TURN }",
              {3, 6, 10});
}

TEST_P(Barriers, PrivateArraysAndDivergentLoopsBetweenThem) {
  expectTurns("int keep[5]; for (int k = 0; k < 5; k++) keep[k] = l + k;"
              "for (int t = 0; t < 2; t++) { for (int k = 0; k < l % 5; k++) keep[k]++; TURN }"
              "v += keep[l % 5] - l - l % 5 + (l % 5 ? keep[0] - l - 2 : 0);",
              {2, 2, 2});
}

TEST_P(Barriers, IndexThatWrapsAroundWithinTheGroup) {
  expectTurns("v += counts[get_local_id(0) & 1]; barrier(CLK_LOCAL_MEM_FENCE); v -= l % 2 ? 0 : 2;", {0, 0, 0});
}

INSTANTIATE_TEST_SUITE_P(Sizes, Barriers, testing::Values(1, 7, 64, 100));

} // namespace
} // namespace clarify::test

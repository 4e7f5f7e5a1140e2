#include "support/device.hpp"

#include <gtest/gtest.h>

namespace clarify::test {
namespace {

testing::AssertionResult logSays(const std::string& source, const std::string& words) {
  const std::string log = Device().build(source).buildLog();
  return log.find(words) != std::string::npos ? testing::AssertionSuccess() : testing::AssertionFailure() << log;
}

TEST(BuildLog, GivesTheWidthOfEachKernel) {
  const std::string source = "kernel void a(global float* p) { p[get_global_id(0)] *= 2; }\n"
                             "kernel void b(global int* p) { p[get_global_id(0)] += 1; }";
  EXPECT_TRUE(logSays(source, "kernel `a` is vectorised: "));
  EXPECT_TRUE(logSays(source, "kernel `b` is vectorised: "));
  EXPECT_TRUE(logSays(source, " work-items at a time"));
}

TEST(BuildLog, NamesTheLineThatWaits) {
  EXPECT_TRUE(logSays("kernel void k(global int* lock) {\n"
                      "  while (atomic_cmpxchg(lock, 0, 1) != 0) {}\n"
                      "  atomic_xchg(lock, 0); }",
                      "kernel `k` is not vectorised: <program>:2: a loop waits here"));
}

TEST(BuildLog, NamesTheGatherThatCostsTooMuch) {
  EXPECT_TRUE(logSays("kernel void k(global const int* start, global const float* x, global float* y) {\n"
                      "  int row = get_global_id(0); float sum = 0;\n"
                      "  for (int j = start[row]; j < start[row + 1]; j++)\n"
                      "    sum += x[j];\n"
                      "  y[row] = sum; }",
                      "kernel `k` is not vectorised: <program>:4: the work-items would take turns"));
}

} // namespace
} // namespace clarify::test

#include "language/element_wise.hpp"

#include <gtest/gtest.h>

namespace clarify::test {
namespace {

/// What `printf(arguments)` prints, and then its result.
std::string print(const std::string& arguments) {
  testing::internal::CaptureStdout();
  const int result = run("kernel void k(global int* out) { *out = printf(" + arguments + "); }", 1)[0];
  return testing::internal::GetCapturedStdout() + " -> " + std::to_string(result);
}

TEST(Printf, FormatsScalarsAsCDoes) {
  EXPECT_EQ(print(R"("%-4d|%+05d|%#x|%hhu|%lu|%c|%%", 1, 2, 255, 257, -1L, 'a')"),
            "1   |+0002|0xff|1|18446744073709551615|a|% -> 0");
  EXPECT_EQ(print(R"("%.2f %e %g %f %5.2s %*d", 1.005f, 1e100, 1e-5f, -NAN, "abc", 3, 7)"),
            "1.00 1.000000e+100 1e-05 nan    ab   7 -> 0");
}

TEST(Printf, SeparatesComponentsWithCommas) {
  EXPECT_EQ(print(R"("%.1v3hlf %v2hhd %#v2lx %d", (float3)(1, 2, 3), (char2)(-1, 2), (ulong2)(1L << 40), 4)"),
            "1.0,2.0,3.0 -1,2 0x10000000000,0x10000000000 4 -> 0");
}

TEST(Printf, PrintsAMismatchedConversionAsWritten) {
  EXPECT_EQ(print(R"("%s %f %v4hld %n %d %d", 1, 2, (int2)3, out, 5)"), "%s %f %v4hld %n 5 %d -> -1");
  EXPECT_EQ(print(R"("%99999999999d %", 1)"), "%99999999999d % -> -1");
}

} // namespace
} // namespace clarify::test

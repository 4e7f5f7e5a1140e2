#include "language/element_wise.hpp"
#include "runtime/printf_format.hpp"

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

TEST(Printf, SaysWhyAFormatDoesNotMatch) {
  const auto mismatchOf = [](const char* format, const char* layout) {
    const std::uint64_t zeros[4]{};
    std::string out;
    std::string mismatch;
    runtime::formatPrintf(out, format, zeros, layout, &mismatch);
    return mismatch;
  };
  EXPECT_EQ(mismatchOf("%hhd %ld %f", "i4x1 i8x1 f8x1 i4x1 "), "");
  EXPECT_EQ(mismatchOf("%5d %d", "i8x1 "), "`%5d` has the wrong length modifier for a 64-bit integer");
  EXPECT_EQ(mismatchOf("%f", "f4x4 "), "`%f` cannot print a vector of 4 32-bit floating-point values");
  EXPECT_EQ(mismatchOf("%s", ""), "`%s` has no argument");
  EXPECT_EQ(mismatchOf("%n", "p8x1 "), "`%n` is not a conversion that OpenCL C has");
}

} // namespace
} // namespace clarify::test

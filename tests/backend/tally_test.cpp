// Buffers that a kernel only accumulates into, of which each thread may keep a copy.
#include "backend/table.hpp"
#include "support/device.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace clarify::test {
namespace {

constexpr int itemCount = 100'003;
constexpr int binCount = 37;

class Tally : public testing::Test {
protected:
  /// Runs `body` twice for each `i`, with `bin` pointing at the element `i % binCount` of `bins`.
  template <class T> std::vector<T> run(const std::string& type, const std::string& body, T start) {
    const Program program = device.build("typedef global " + type +
                                         "* Bins; kernel void k(Bins bins, Bins same) {"
                                         "  int i = get_global_id(0); Bins bin = bins + i % 37;" +
                                         body + "}");
    auto bins = device.upload(std::vector<T>(binCount, start));
    auto other = device.upload(std::vector<T>(binCount, start));
    for (int launch = 0; launch < 2; ++launch)
      device.launch(program.kernel("k"), {.global = {itemCount}}, bins, aliases ? bins : other);
    return device.read(bins);
  }

  template <class T> std::vector<T> folded(T start, auto step) {
    std::vector<T> bins(binCount, start);
    for (int i = 0; i < 2 * itemCount; ++i)
      bins[i % itemCount % binCount] = static_cast<T>(step(bins[i % itemCount % binCount], i % itemCount));
    return bins;
  }

  Device device;
  bool aliases = false;
};

TEST_F(Tally, EachOperationKeepsWhatTheBufferHeld) {
  EXPECT_EQ(run("int", "atomic_add(bin, i % 9); if (i % 5) atomic_dec(bin);", -7),
            folded(-7, [](int bin, int i) { return bin + i % 9 - (i % 5 != 0); }));
  EXPECT_EQ(run("int", "if (i % 37) atomic_and(bin, ~(1 << i % 37 % 30));", -3),
            folded(-3, [](int bin, int i) { return i % 37 ? bin & ~(1 << i % 37 % 30) : bin; }));
  EXPECT_EQ(run("int", "atomic_or(bin, 4 << i % 37 % 20);", 1),
            folded(1, [](int bin, int i) { return bin | 4 << i % 37 % 20; }));
  // Only in the first launch is a ticket so low.
  EXPECT_EQ(run("int", "if (atomic_inc(same + i % 37) < 8 + 3) atomic_xor(bin, 12);", 8), std::vector(binCount, 4));
}

TEST_F(Tally, ExtremesFollowTheSignOfTheirType) {
  const auto mixed = [](int i) { return i % 37 < 9 ? i : i % 37 < 20 ? -i : i % 2 ? i : -i; };
  const std::string value = "i % 37 < 9 ? i : i % 37 < 20 ? -i : i % 2 ? i : -i";
  EXPECT_EQ(run("int", "atomic_min(bin, " + value + ");", 5),
            folded(5, [&](int bin, int i) { return std::min(bin, mixed(i)); }));
  EXPECT_EQ(run("int", "atomic_max(bin, " + value + ");", -15),
            folded(-15, [&](int bin, int i) { return std::max(bin, mixed(i)); }));
  EXPECT_EQ(run("uint", "atomic_min(bin, (uint)(" + value + "));", ~0U),
            folded(~0U, [&](unsigned bin, int i) { return std::min<unsigned>(bin, mixed(i)); }));
  EXPECT_EQ(
      run<std::int64_t>("long", "atom_max(bin, (" + value + ") * 0x100000001L);", INT64_MIN),
      folded<std::int64_t>(INT64_MIN, [&](std::int64_t bin, int i) { return std::max(bin, mixed(i) * 0x100000001L); }));
  EXPECT_EQ(run<std::uint64_t>("ulong", "atom_max(bin, (ulong)(long)(" + value + "));", 0),
            folded<std::uint64_t>(0, [&](std::uint64_t bin, int i) { return std::max<std::uint64_t>(bin, mixed(i)); }));
}

TEST_F(Tally, OperationsOfTwoKindsKeepTheirOrder) {
  EXPECT_EQ(run("int", "if (i < 37) { atomic_add(bin, 10); atomic_min(bin, 4); }", 0), std::vector(binCount, 4));
}

TEST_F(Tally, AWorkItemSeesItsUpdateThroughAnotherPointer) {
  const std::vector seen(binCount, 2 * (1 + 100));
  EXPECT_EQ(run("int",
                "if (i < 37) { global int* volatile kept[2] = {bins, bins}; atomic_inc(bin);"
                "  if (atomic_or(kept[i % 2] + i, 0) % 101 == 1) atomic_add(bin, 100); }",
                0),
            seen);
  aliases = true;
  EXPECT_EQ(
      run("int", "if (i < 37) { atomic_inc(bin); if (atomic_or(same + i, 0) % 101 == 1) atomic_add(bin, 100); }", 0),
      seen);
}

} // namespace
} // namespace clarify::test

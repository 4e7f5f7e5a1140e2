#include "diagnose/pattern.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>

namespace clarify::diagnose {
namespace {

using Size3 = std::array<std::uint64_t, 3>;

std::string patternOf(const Size3& extent, auto isWrong) {
  std::vector<bool> wrong(extent[0] * extent[1] * extent[2]);
  for (std::uint64_t index = 0; index < wrong.size(); ++index)
    wrong[index] = isWrong(index % extent[0], index / extent[0] % extent[1], index / extent[0] / extent[1]);
  return describePattern(wrong, extent, "element");
}

TEST(Pattern, IsPutIntoWords) {
  const Size3 line{64, 1, 1};
  const Size3 box{5, 4, 3};
  EXPECT_EQ(patternOf(line, [](auto...) { return true; }), "every element");
  EXPECT_EQ(patternOf(line, [](auto x, auto...) { return x < 4; }), "the first 4 elements");
  EXPECT_EQ(patternOf(line, [](auto x, auto...) { return x % 16 >= 8; }), "the last 8 elements of every 16");
  EXPECT_EQ(patternOf(line, [](auto x, auto...) { return x == 3 || x == 9 || x == 11; }),
            "scattered from element 3 to 11");
  EXPECT_EQ(patternOf(box, [](auto, auto y, auto) { return y == 3; }), "the last row of each slice");
  EXPECT_EQ(patternOf(box, [](auto x, auto, auto z) { return x == 0 && z == 1; }),
            "the first element of each row of slice 1");
}

TEST(Pattern, AMapIsSmallAndShowsEvenOneElement) {
  EXPECT_TRUE(rc::check([] {
    const Size3 extent{*rc::gen::inRange<std::uint64_t>(1, 3000), *rc::gen::inRange<std::uint64_t>(1, 5),
                       *rc::gen::inRange<std::uint64_t>(1, 9)};
    std::vector<bool> wrong(extent[0] * extent[1] * extent[2]);
    wrong[*rc::gen::inRange<std::size_t>(0, wrong.size())] = true;
    const report::DifferenceMap map = drawPattern(wrong, extent, "element");
    RC_ASSERT(map.columns <= 64U && map.rows <= 16U);
    RC_ASSERT(map.cells.size() == std::size_t{map.columns} * map.rows);
    RC_ASSERT(std::ranges::count(map.cells, 0) + 1 == std::ssize(map.cells));
  }));
}

} // namespace
} // namespace clarify::diagnose

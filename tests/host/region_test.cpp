#include "watch/region.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <array>
#include <set>

namespace clarify::watch {
namespace {

struct Sample {
  Region region;
  std::set<std::uint64_t> bytes;
};

Sample anyRegion() {
  auto upTo = [](std::uint64_t most) { return *rc::gen::resize(100, rc::gen::inRange<std::uint64_t>(0, most + 1)); };
  std::uint64_t start = upTo(30);
  std::uint64_t rowBytes = 1 + upTo(3);
  std::uint64_t rows = 1 + upTo(3);
  std::uint64_t slices = 1 + upTo(2);
  std::uint64_t rowPitch = rowBytes + upTo(5);
  std::uint64_t slicePitch = rows * rowPitch + upTo(7);
  Sample sample{{start, rowBytes, rows, slices, rowPitch, slicePitch}};
  for (std::uint64_t index = 0; index < rowBytes * rows * slices; ++index)
    sample.bytes.insert(start + index / rowBytes / rows * slicePitch + index / rowBytes % rows * rowPitch +
                        index % rowBytes);
  return sample;
}

RC_GTEST_PROP(Region, AgreesWithTheSetOfItsBytes, ()) {
  Sample first = anyRegion();
  Sample second = anyRegion();
  auto isInFirst = [&](std::uint64_t byte) { return first.bytes.contains(byte); };
  RC_ASSERT(first.region.sizeBytes() == first.bytes.size());
  RC_ASSERT(first.region.end() == *first.bytes.rbegin() + 1);
  RC_ASSERT(first.region.overlaps(second.region) == std::ranges::any_of(second.bytes, isInFirst));
  RC_ASSERT(!first.region.covers(second.region) || std::ranges::all_of(second.bytes, isInFirst));
}

TEST(Region, IsEmptyIfItCannotExist) {
  constexpr std::array<std::size_t, 3> origin{};
  constexpr std::array<std::size_t, 3> huge = {SIZE_MAX, SIZE_MAX, 2};
  EXPECT_TRUE(Region(SIZE_MAX - 4, 8).empty());
  EXPECT_TRUE(Region(0, 8, 2, 1, /*rowPitch=*/4, 0).empty());
  EXPECT_TRUE(Region::box(origin.data(), huge.data(), 0, 0).empty());
  EXPECT_TRUE(Region::box(origin.data(), nullptr, 0, 0).empty());
  EXPECT_TRUE(Region(0, 8).from(nullptr).empty());
}

} // namespace
} // namespace clarify::watch

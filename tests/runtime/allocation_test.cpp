#include "runtime/allocation.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <random>
#include <span>
#include <utility>

namespace clarify::runtime {
namespace {

constexpr std::size_t mebibyte = 1 << 20;

std::span<std::byte> bytesOf(const Allocation& memory) { return {memory.data(), memory.size()}; }

TEST(Allocation, ReleasedMemoryComesBackOnlyWhereAnyContentsWillDo) {
  const auto middleOfNew = [](Allocation::Contents contents) {
    return std::exchange(Allocation(3 * mebibyte, 1, contents).data()[mebibyte], std::byte{7});
  };
  std::ranges::fill(bytesOf(Allocation(3 * mebibyte, 1, Allocation::Contents::Any)), std::byte{7});
  EXPECT_EQ(middleOfNew(Allocation::Contents::Zero), std::byte{0});
  EXPECT_EQ(middleOfNew(Allocation::Contents::Any), std::byte{7});
}

TEST(Allocation, LiveOnesNeverShareMemory) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
  std::deque<Allocation> live;
  for (int round = 0; round < 200; ++round) {
    const Allocation& added = live.emplace_back(2 * mebibyte + random() % (4 * mebibyte), 1, Allocation::Contents::Any);
    bytesOf(added).front() = bytesOf(added).back() = std::byte{1};
    for (const Allocation& other : live)
      ASSERT_TRUE(&other == &added || other.data() + other.size() <= added.data() ||
                  added.data() + added.size() <= other.data());
    while (live.size() > random() % 12)
      live.pop_front();
  }
}

} // namespace
} // namespace clarify::runtime

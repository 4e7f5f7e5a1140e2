#include "runtime/buffer_shadow.hpp"
#include "runtime/transfer.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace clarify::runtime {
namespace {

TEST(BufferShadow, ALaunchLeavesNoGapWhereAnotherCommandHasWrittenMeanwhile) {
  constexpr std::size_t size = 1 << 20;
  std::vector<std::byte> data(size);
  const auto gapAfterLaunch = [&](bool isWrittenMeanwhile) {
    BufferShadow shadow(data.data(), size, true);
    shadow.prepareLaunch(true);
    const std::uint64_t version = shadow.version();
    if (isWrittenMeanwhile)
      copyBox({.start = &data[size / 2], .shadow = &shadow}, placeAt(data.data()), {size / 2, 1, 1});
    shadow.markUnwritten(size / 2, size, version);
    const auto [start, end] = shadow.findUnwritten(0, size);
    return end - start;
  };
  EXPECT_EQ(gapAfterLaunch(false), size / 2);
  EXPECT_EQ(gapAfterLaunch(true), 0);
}

} // namespace
} // namespace clarify::runtime

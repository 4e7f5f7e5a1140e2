#include "runtime/launch/gang_contest.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <string>

namespace clarify::runtime {
namespace {

/// Who ran each of ten launches that follow fifteen of a second: the variant itself, `v`, or its rival, `r`.
std::string turns(const std::function<float(bool byRival, int launch)>& secondsOf, float compileSeconds = 1) {
  GangContest contest;
  for (int launch = 0; launch < 15; ++launch)
    contest.record(false, 1, 1000, compileSeconds);
  std::string order;
  for (int launch = 0; launch < 10; ++launch) {
    const bool byRival = contest.isRivalsTurn();
    order += byRival ? 'r' : 'v';
    contest.record(byRival, secondsOf(byRival, launch), 1000, compileSeconds);
  }
  return order;
}

TEST(GangContest, FasterRivalTakesOver) {
  EXPECT_EQ(turns([](bool byRival, int) { return byRival ? 0.5F : 1; }), "vrrvrrrrrr");
}

TEST(GangContest, SlowerRivalGetsOneLaunch) {
  EXPECT_EQ(turns([](bool byRival, int) { return byRival ? 3.0F : 1; }), "vrvvvvvvvv");
}

TEST(GangContest, BriefKernelIsNotCompiledAgain) {
  EXPECT_EQ(turns([](bool, int) { return 1.0F; }, 100), "vvvvvvvvvv");
}

TEST(GangContest, LaunchThatIsLongForTheTimeSoFarIsNotRisked) {
  EXPECT_EQ(turns([](bool, int) { return 10.0F; }), "vvvvvvvvvv");
}

TEST(GangContest, LaunchesThatShrinkOrAlternateDoNotPassForAGain) {
  EXPECT_EQ(turns([](bool, int launch) { return 1 / static_cast<float>(1 + launch); }), "vrrvvvvvvv");
  EXPECT_EQ(turns([](bool, int launch) { return launch % 2 ? 0.1F : 1; }), "vrrvvvvvvv");
}

} // namespace
} // namespace clarify::runtime

#include "runtime/launch/gang_contest.hpp"

#include <algorithm>

namespace clarify::runtime {
namespace {

/// Of the variant's time to compile, which the rival's resembles.
constexpr float waitedShare = 0.5F;
/// A rival may be ten times slower, and its launch must still cost only a part of the time so far.
constexpr float waitedLaunches = 16;
constexpr float winningRatio = 0.9F;

} // namespace

bool GangContest::isRivalsTurn() const {
  const std::scoped_lock lock(mutex_);
  return stage_ == Stage::FirstTry || stage_ == Stage::SecondTry || stage_ == Stage::Won;
}

void GangContest::forfeit() {
  const std::scoped_lock lock(mutex_);
  stage_ = Stage::Lost;
}

void GangContest::record(bool byRival, float seconds, float workItems, float compileSeconds) {
  const std::scoped_lock lock(mutex_);
  const float secondsPerItem = seconds / workItems;
  const auto leads = [&] { return rivalSecondsPerItem_ < winningRatio * ownSecondsPerItem_; };
  if (byRival && (stage_ == Stage::FirstTry || stage_ == Stage::SecondTry)) {
    rivalSecondsPerItem_ = std::max(rivalSecondsPerItem_, secondsPerItem);
    stage_ = !leads() ? Stage::Lost : stage_ == Stage::FirstTry ? Stage::SecondTry : Stage::Reply;
  } else if (!byRival && stage_ == Stage::Waiting) {
    ownSecondsPerItem_ = secondsPerItem;
    waitedSeconds_ += seconds;
    stage_ = waitedSeconds_ >= std::max(waitedShare * compileSeconds, waitedLaunches * seconds) ? Stage::FirstTry
                                                                                                : Stage::Waiting;
  } else if (!byRival && stage_ == Stage::Reply) {
    ownSecondsPerItem_ = secondsPerItem;
    stage_ = leads() ? Stage::Won : Stage::Lost;
  }
}

} // namespace clarify::runtime

#pragma once

#include <cstdint>
#include <mutex>

namespace clarify::runtime {

/// Where the cost model could not tell whether vectors pay, the clock does. Once a variant has run for a while, its
/// rival gets two launches between two of its own. The rival takes over if it is clearly faster in both than the
/// variant is in either, which neither a trend nor alternating kinds of launch can feign. Thread-safe.
class GangContest {
public:
  bool isRivalsTurn() const;
  /// `compileSeconds` is the variant's.
  void record(bool byRival, float seconds, float workItems, float compileSeconds);
  /// The rival cannot run.
  void forfeit();

private:
  enum class Stage : std::uint8_t { Waiting, FirstTry, SecondTry, Reply, Lost, Won };

  mutable std::mutex mutex_;
  Stage stage_ = Stage::Waiting;
  float waitedSeconds_ = 0;
  float ownSecondsPerItem_ = 0;
  float rivalSecondsPerItem_ = 0;
};

} // namespace clarify::runtime

#pragma once

#include "runtime/launch/dispatch.hpp"

namespace clarify::runtime {

/// One thread's copies of a dispatch's tallies, of those that are small enough to repay making them.
class OwnTallies {
public:
  /// `shareNanoseconds` is how long the thread is expected to run. Without the memory for copies it makes none.
  OwnTallies(const Dispatch& dispatch, std::span<const compiler::LaunchFrame> shared, float shareNanoseconds);

  /// The frame and arguments that the thread is to run with.
  std::span<const compiler::LaunchFrame> frame() const { return frame_.empty() ? shared_ : frame_; }
  /// Other threads may do so at the same time.
  void addToBuffers() const;

private:
  struct Copy {
    compiler::Tally tally;
    Span buffer;
    std::vector<std::uint64_t> words;
  };

  void makeCopies(const Dispatch& dispatch, float shareNanoseconds);

  std::span<const compiler::LaunchFrame> shared_;
  std::vector<compiler::LaunchFrame> frame_;
  std::vector<Copy> copies_;
};

} // namespace clarify::runtime

#pragma once

#include <chrono>
#include <string_view>

namespace clarify::report {

/// The progress of long work on stderr. It appears after a second: redrawn in place on a terminal, and otherwise as a
/// line every ten seconds.
class StatusLine {
public:
  ~StatusLine() { clear(); }

  /// Cheap enough to call often.
  void show(std::string_view status);
  /// Before anything else is printed.
  void clear();

private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
  Clock::time_point next_ = start_ + std::chrono::seconds(1);
  bool isDrawn_ = false;
};

} // namespace clarify::report

#pragma once

#include "report/finding.hpp"

#include <utility>

namespace clarify::report {

/// For a replay. While it lives, this thread runs with `checks`, what it submits goes to `findings` and not into the
/// report, and its launches are neither counted nor filtered.
class Diversion {
public:
  explicit Diversion(CheckSet checks) : checks(checks), outer_(std::exchange(current(), this)) {}
  ~Diversion() { current() = outer_; }
  Diversion(const Diversion&) = delete;
  Diversion& operator=(const Diversion&) = delete;

  static Diversion*& current() {
    thread_local Diversion* innermost = nullptr;
    return innermost;
  }

  CheckSet checks;
  std::vector<Finding> findings;
  /// The findings do not tell, since a write that has the same cause as a read is merged into that.
  bool wroteOutOfBounds = false;

private:
  Diversion* outer_;
};

} // namespace clarify::report

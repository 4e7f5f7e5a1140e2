#pragma once

#include "diagnose/reduce/child.hpp"
#include "diagnose/reduce/messages.hpp"

namespace clarify::reduce {

/// The named platform does not have the bug, or the command needs its history to show it.
struct NotReproduced : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Decides whether a command shows a driver's bug. Our device goes first, and only a command that it finishes in time
/// and without a fault reaches the driver. Each side runs in a process of its own, so either may crash or hang.
class Trial {
public:
  explicit Trial(std::string platform) : platform_(std::move(platform)) {}

  /// Runs the recorded command, and learns from it how long a trial may take and how many runs show the bug. Throws
  /// NotReproduced if none does, or std::runtime_error if it cannot be run.
  Evidence calibrate(diagnose::Command command, const Evidence& recorded, std::function<void()> meanwhile);

  /// Holds later candidates to the compiler's warnings of undefined behaviour too, if this one has none.
  void becomeStrictIfClean(const diagnose::Command& command);

  /// How the candidate fails, if it does so as `best` does and has no new remarks.
  std::optional<Evidence> run(diagnose::Command candidate, const Evidence& best) const;

  /// The outputs of our device alone.
  Screening screen(const diagnose::Command& command) const;

private:
  /// `admit` is asked about each screening. Outputs that are all as in `known` are not judged again.
  std::optional<Evidence> attempt(diagnose::Command& command, unsigned runs,
                                  const std::function<bool(const Screening&)>& admit, const Evidence& known) const;
  std::optional<Evidence> judge(const diagnose::Command& command, const Outputs& outputs) const;

  std::string platform_;
  std::function<void()> meanwhile_; ///< Only while it calibrates.
  bool strict_ = false;
  Child::Limits ourLimits_;
  Child::Limits vendorLimits_;
  /// Of the latest attempt.
  mutable Seconds ourTime_{};
  mutable Seconds vendorTime_{};
  mutable std::int32_t vendorStatus_ = 0;
};

} // namespace clarify::reduce

#pragma once

#include "diagnose/command.hpp"
#include "diagnose/judgement.hpp"
#include "diagnose/replica.hpp"

namespace clarify::diagnose {

/// The command cannot be judged. The message completes "... was not checked: ".
struct Unjudgeable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// One command on our device. The replicas hold its inputs at first.
class Replay {
public:
  Replay(const Command& command, const Replicas& replicas) : command_(command), replicas_(replicas) {}
  virtual ~Replay() = default;

  /// Leaves the outputs in the replicas. What the checks find is submitted. Throws Unjudgeable.
  virtual void run() = 0;
  /// The roots that it may write.
  virtual std::vector<capture::Id> outputs() const = 0;
  virtual std::optional<capture::Hash> inputs() const { return std::nullopt; }
  /// What `End::host` should be.
  virtual std::vector<std::byte> hostBytes() const { return {}; }
  /// Whether everything is the same, bit for bit.
  virtual bool equals(const capture::End& actual) const {
    return std::ranges::all_of(actual.after, [&](const capture::Snapshot& after) {
      return replicas_.at(after.memory)->equals(after.contents);
    });
  }
  /// Finds out whether what differs is allowed. Throws Unjudgeable.
  virtual void examine(const capture::End& actual, Judgement& judgement) = 0;

protected:
  const Command& command_;
  const Replicas& replicas_;
};

} // namespace clarify::diagnose

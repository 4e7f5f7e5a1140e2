#pragma once

#include "report/finding.hpp"

#include <functional>
#include <memory>
#include <vector>

/// Happens-before between commands, as vector clocks.
///
/// "Finished" always means that the host has been told so: by a wait, a blocking call, a status query or a callback.
/// What the device has really done by then plays no part, so findings do not depend on timing.
namespace clarify::watch {

/// Commands of which each follows the one before. A user event is a chain of one.
struct Chain {
  std::uint64_t issued = 0;
  std::uint64_t finished = 0;
  bool isUserEvent = false;

  // Of a user event.
  report::CallSite created = report::CallSite::Unknown;
  std::function<void()> fail; ///< Gives it an error status.
  bool abandoned = false;     ///< The program has no handle left to set it with.
  bool failed = false;        ///< By us, to end a deadlock.
};

/// A command. One without a chain was finished when its call returned.
struct Stamp {
  std::shared_ptr<Chain> chain;
  std::uint64_t position = 0;

  bool finished() const { return !chain || chain->finished >= position; }
};

/// Some commands, with all that happen before them. It forgets those that have finished.
class Clock {
public:
  void add(const Stamp& stamp);
  void add(const Clock& other);

  /// Whether the command is one of these, or has finished.
  bool follows(const Stamp& stamp) const;
  bool finished() const;
  /// A user event among them that has not been set, or null. Setting it may add order that no clock shows yet.
  std::shared_ptr<Chain> unsetUserEvent() const;

  void markFinished() const;

private:
  std::vector<Stamp> latest_;
};

/// The order that a queue gives its commands.
class QueueOrder {
public:
  /// What any new command follows.
  const Clock& barrier() const { return barrier_; }
  const Clock& everything() const { return everything_; }

  /// Stamps a command that follows `clock`, and adds it to that.
  Stamp append(Clock& clock, bool isBarrier);

private:
  struct Lane {
    std::shared_ptr<Chain> chain = std::make_shared<Chain>();
    Clock last;
  };

  Lane& laneFor(Clock& clock);

  Clock barrier_;
  Clock everything_;
  std::vector<Lane> lanes_;
  std::size_t sharedLanes_ = 0;
};

} // namespace clarify::watch

#pragma once

#include "runtime/event.hpp"
#include "runtime/queue.hpp"

#include <optional>

namespace clarify::runtime {

/// In nanoseconds. Taken only on a queue with profiling.
struct CommandTimes {
  std::uint64_t queued = 0;
  std::uint64_t submitted = 0;
  std::uint64_t started = 0;
  std::uint64_t ended = 0;
};

/// A command is queued while it waits for others, submitted once it is ready, and keeps itself alive until it has
/// ended.
class Command : public Event, public Task {
public:
  Command* command() final { return this; }
  Queue& queue() const { return *queue_; }
  /// Valid once the command is complete.
  const CommandTimes& times() const { return times_; }

  /// Under the lock: one thing fewer to wait for.
  void endDependency(bool failed, Consequences& consequences);

protected:
  Command(Queue& queue, cl_command_type type);

private:
  friend class Queue;

  virtual void execute() = 0;
  /// Lets go of the objects that the command uses, which its event must not keep alive.
  virtual void discardAction() = 0;

  Task* run() noexcept final;
  cl_int executeGuarded() noexcept;
  void dependOn(Event& event, Dependency& dependency, bool passesOnFailure);
  void stamp(std::uint64_t& time) const;

  Ref<Queue> queue_;
  Command* earlier_ = nullptr; ///< These link the queue's unfinished commands.
  Command* later_ = nullptr;
  Dependency onBarrier_;
  std::vector<Dependency> onOthers_;
  unsigned unmetDependencies_ = 1; ///< The first is met when the command has been enqueued.
  cl_int failure_ = CL_SUCCESS;    ///< Why it is not to be executed.
  bool followsAllEarlier_ = false;
  bool interruptedByFork_ = false;
  CommandTimes times_;
};

/// A command that calls `Action`, which owns whatever it needs.
template <class Action> class ActionCommand final : public Command {
public:
  ActionCommand(Queue& queue, cl_command_type type, Action action) : Command(queue, type), action_(std::move(action)) {}

private:
  void execute() override { (*action_)(); }
  void discardAction() override { action_.reset(); }

  std::optional<Action> action_;
};

} // namespace clarify::runtime

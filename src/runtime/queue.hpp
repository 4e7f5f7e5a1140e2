#pragma once

#include "runtime/event.hpp"

#include <span>

namespace clarify::runtime {

/// Commands start as soon as they are ready, so a flush has nothing to do.
class Queue final : public ContextObject {
public:
  Queue(Context& context, cl_command_queue_properties flags, std::vector<cl_queue_properties> properties);
  ~Queue() override;

  cl_command_queue_properties flags() const { return flags_; }
  const std::vector<cl_queue_properties>& properties() const { return properties_; }
  bool isProfiling() const { return (flags_ & CL_QUEUE_PROFILING_ENABLE) != 0; }

  /// If it throws, nothing was enqueued.
  void enqueue(Command& command, std::span<const Ref<Event>> waits, Runner runner);
  /// Waits for the commands enqueued so far.
  void finish();

private:
  friend class Command;

  std::vector<Command*> commandsToFollow(const Command& command, bool hasWaitList) const;
  void remove(Command& command);
  Ref<Command> lastUnfinished(std::uint64_t& position) const;
  static void resubmitInChild();

  cl_command_queue_properties flags_;
  std::vector<cl_queue_properties> properties_;
  std::uint64_t enqueued_ = 0;
  Command* last_ = nullptr;    ///< Of the unfinished commands.
  Command* barrier_ = nullptr; ///< The unfinished command that all later ones follow. In order, that is the last.
};

} // namespace clarify::runtime

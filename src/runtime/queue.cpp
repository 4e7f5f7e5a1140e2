#include "runtime/queue.hpp"

#include "runtime/command.hpp"

#include <unordered_set>

namespace clarify::runtime {
namespace {

std::unordered_set<Queue*>& allQueues() {
  static std::unordered_set<Queue*> queues;
  return queues;
}

} // namespace

Queue::Queue(Context& context, cl_command_queue_properties flags, std::vector<cl_queue_properties> properties)
    : ContextObject(ObjectKind::Queue, context), flags_(flags), properties_(std::move(properties)) {
  // A child's fork handlers run in the order of their registration, and the pool's must be first.
  startWorkers();
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { commandOrderMutex.lock(); }, [] { commandOrderMutex.unlock(); }, resubmitInChild);
  std::lock_guard lock(commandOrderMutex);
  allQueues().insert(this);
}

Queue::~Queue() {
  std::lock_guard lock(commandOrderMutex);
  allQueues().erase(this);
}

/// The child's commands go on when it next enqueues or waits. Those that were running at the fork fail.
void Queue::resubmitInChild() {
  commandOrderMutex.unlock();
  for (Queue* queue : allQueues()) {
    for (Command* command = queue->last_; command; command = command->earlier_) {
      if (command->status() == CL_RUNNING) {
        command->failure_ = CL_OUT_OF_RESOURCES;
        command->interruptedByFork_ = true;
      }
      if (command->status() != CL_QUEUED)
        submit(*command, Runner::Caller);
    }
  }
}

/// Out of order, a marker or barrier with no wait list follows everything before it.
std::vector<Command*> Queue::commandsToFollow(const Command& command, bool hasWaitList) const {
  std::vector<Command*> result;
  if (!(flags_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) || hasWaitList ||
      (command.type() != CL_COMMAND_MARKER && command.type() != CL_COMMAND_BARRIER))
    return result;
  for (Command* earlier = last_; earlier; earlier = earlier->followsAllEarlier_ ? nullptr : earlier->earlier_)
    result.push_back(earlier);
  return result;
}

void Queue::enqueue(Command& command, std::span<const Ref<Event>> waits, Runner runner) {
  startWorkers();
  Consequences consequences;
  {
    std::lock_guard lock(commandOrderMutex);
    std::vector<Command*> followed = commandsToFollow(command, !waits.empty());
    command.onOthers_.resize(waits.size() + followed.size());

    auto dependency = command.onOthers_.begin();
    for (const Ref<Event>& event : waits)
      command.dependOn(*event, *dependency++, true);
    for (Command* earlier : followed)
      command.dependOn(*earlier, *dependency++, false);
    command.followsAllEarlier_ = !followed.empty();
    if (barrier_)
      command.dependOn(*barrier_, command.onBarrier_, false);
    if (!(flags_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) || command.type() == CL_COMMAND_BARRIER)
      barrier_ = &command;

    command.retain();
    command.ticket = {this, ++enqueued_};
    command.earlier_ = std::exchange(last_, &command);
    if (command.earlier_)
      command.earlier_->later_ = &command;
    command.endDependency(false, consequences);
  }
  if (Task* task = consequences.dispatch())
    submit(*task, runner);
}

void Queue::remove(Command& command) {
  if (command.earlier_)
    command.earlier_->later_ = command.later_;
  (command.later_ ? command.later_->earlier_ : last_) = command.earlier_;
  if (barrier_ == &command)
    barrier_ = nullptr;
}

/// The last one at or before `position`, which becomes its own.
Ref<Command> Queue::lastUnfinished(std::uint64_t& position) const {
  std::lock_guard lock(commandOrderMutex);
  for (Command* command = last_; command; command = command->earlier_) {
    if (command->ticket.position <= position) {
      position = command->ticket.position;
      return Ref(*command);
    }
  }
  return {};
}

void Queue::finish() {
  std::uint64_t position = UINT64_MAX;
  while (Ref<Command> command = lastUnfinished(position))
    command->wait();
}

} // namespace clarify::runtime

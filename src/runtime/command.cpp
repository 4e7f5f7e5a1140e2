#include "runtime/command.hpp"

#include "runtime/compiling_time.hpp"
#include "support/clock.hpp"

namespace clarify::runtime {

Command::Command(Queue& queue, cl_command_type type) : Event(queue.context(), type, CL_QUEUED), queue_(queue) {
  stamp(times_.queued);
}

void Command::stamp(std::uint64_t& time) const {
  if (queue_->isProfiling())
    time = nowNanoseconds();
}

void Command::dependOn(Event& event, Dependency& dependency, bool passesOnFailure) {
  dependency = {.command = this, .passesOnFailure = passesOnFailure};
  if (event.addDependent(dependency))
    ++unmetDependencies_;
  else if (passesOnFailure && event.status() < 0)
    failure_ = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

void Command::endDependency(bool failed, Consequences& consequences) {
  if (failed)
    failure_ = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  if (--unmetDependencies_ != 0)
    return;
  stamp(times_.submitted);
  advance(CL_SUBMITTED, consequences);
  nextReady = std::exchange(consequences.ready, this);
}

cl_int Command::executeGuarded() noexcept {
  try {
    execute();
    return CL_COMPLETE;
  } catch (const std::bad_alloc&) {
    context().notifyError("out of memory");
    return CL_OUT_OF_HOST_MEMORY;
  } catch (const std::exception& error) {
    context().notifyError(error.what());
    return CL_OUT_OF_RESOURCES;
  }
}

Task* Command::run() noexcept {
  advanceToRunning();
  stamp(times_.started);
  cl_int result = failure_ != CL_SUCCESS ? failure_ : executeGuarded();
  stamp(times_.ended);
  times_.started += std::exchange(compilingNanoseconds, 0);
  // What the parent's thread was doing with the action at the fork is unknown, so the child never destroys it.
  if (interruptedByFork_)
    retain();
  else
    discardAction();

  Consequences consequences;
  {
    std::lock_guard lock(commandOrderMutex);
    queue_->remove(*this);
    advance(result, consequences);
  }
  Task* next = consequences.dispatch();
  release();
  return next;
}

} // namespace clarify::runtime

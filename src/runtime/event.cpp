#include "runtime/event.hpp"

#include "runtime/command.hpp"
#include "runtime/futex.hpp"

namespace clarify::runtime {

constinit AdaptiveMutex commandOrderMutex;

Task* Consequences::dispatch() {
  postCallbacks(callbacks);
  if (!ready)
    return nullptr;
  for (Task* task = ready->nextReady; task;)
    submit(*std::exchange(task, task->nextReady));
  return ready;
}

cl_int Event::wait() {
  if (status_ <= CL_COMPLETE)
    return status_;
  if (Command* self = command())
    helpWhilePositive(status_, self->ticket);
  for (cl_int status = status_; status > CL_COMPLETE; status = status_) {
    hasSleepers_ = true;
    sleepWhileEqual(status_, status);
  }
  return status_;
}

void Event::addCallback(Callback callback) {
  startCallbackThread();
  std::list<Callback> due;
  {
    std::lock_guard lock(commandOrderMutex);
    callbacks_.push_back(std::move(callback));
    hasCallbacks_ = true;
    collectDueCallbacks(due);
  }
  postCallbacks(due);
}

bool Event::setUserStatus(cl_int status) {
  Consequences consequences;
  {
    std::lock_guard lock(commandOrderMutex);
    if (status_ <= CL_COMPLETE)
      return false;
    advance(status, consequences);
  }
  if (Task* task = consequences.dispatch())
    submit(*task);
  return true;
}

bool Event::addDependent(Dependency& dependency) {
  if (status_ <= CL_COMPLETE)
    return false;
  dependency.next = std::exchange(dependents_, &dependency);
  return true;
}

void Event::advance(cl_int status, Consequences& consequences) {
  status_ = status;
  collectDueCallbacks(consequences.callbacks);
  if (status > CL_COMPLETE)
    return;
  if (hasSleepers_)
    wakeSleepers(&status_);
  for (; dependents_; dependents_ = dependents_->next)
    dependents_->command->endDependency(status < 0 && dependents_->passesOnFailure, consequences);
}

void Event::advanceToRunning() {
  status_ = CL_RUNNING;
  if (!hasCallbacks_)
    return;
  std::list<Callback> due;
  {
    std::lock_guard lock(commandOrderMutex);
    collectDueCallbacks(due);
  }
  postCallbacks(due);
}

void Event::collectDueCallbacks(std::list<Callback>& due) {
  for (auto next = callbacks_.begin(); next != callbacks_.end();)
    if (auto callback = next++; status_ <= callback->status)
      due.splice(due.end(), callbacks_, callback);
}

} // namespace clarify::runtime

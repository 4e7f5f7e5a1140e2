#pragma once

#include "runtime/adaptive_mutex.hpp"
#include "runtime/callback_thread.hpp"
#include "runtime/context.hpp"
#include "runtime/task.hpp"

namespace clarify::runtime {

class Command;

/// Guards the order between all commands: dependencies, callbacks and each queue's list. No other lock is taken under
/// it.
extern AdaptiveMutex commandOrderMutex;

/// One command's wait for one event. The command owns it, and the event links those that wait for it.
struct Dependency {
  Command* command = nullptr;
  Dependency* next = nullptr;
  bool passesOnFailure = false; ///< An event of the wait list does; an earlier command of the queue does not.
};

/// What a change of status has set free, to be acted on once the lock is released.
struct Consequences {
  Task* ready = nullptr;
  std::list<Callback> callbacks;

  /// Posts the callbacks and submits the tasks but the first, which it gives to the caller.
  Task* dispatch();
};

/// A user event, or the part of a command that others wait for.
class Event : public ContextObject {
public:
  explicit Event(Context& context) : Event(context, CL_COMMAND_USER, CL_SUBMITTED) {}

  cl_command_type type() const { return type_; }
  cl_int status() const { return status_; }
  /// Null for a user event.
  virtual Command* command() { return nullptr; }

  /// Gives the final status: `CL_COMPLETE` or an error.
  cl_int wait();
  void addCallback(Callback callback);
  /// Ends a user event. False if it had ended already.
  bool setUserStatus(cl_int status);

  /// Under the lock. False if the event has ended, so that there is nothing to wait for.
  bool addDependent(Dependency& dependency);

protected:
  Event(Context& context, cl_command_type type, cl_int status)
      : ContextObject(ObjectKind::Event, context), type_(type), status_(status) {}

  /// Under the lock.
  void advance(cl_int status, Consequences& consequences);
  /// Takes the lock only if there are callbacks.
  void advanceToRunning();

private:
  void collectDueCallbacks(std::list<Callback>& due);

  cl_command_type type_;
  std::atomic<cl_int> status_;
  std::atomic<bool> hasSleepers_ = false;
  std::atomic<bool> hasCallbacks_ = false;
  Dependency* dependents_ = nullptr;
  std::list<Callback> callbacks_;
};

} // namespace clarify::runtime

#pragma once

#include "api/handles.hpp"
#include "report/reporter.hpp"
#include "runtime/command.hpp"
#include "runtime/transfer.hpp"

namespace clarify::api {

using runtime::Placement;
using runtime::Size3;

/// What every `clEnqueue*` shares: the queue, the wait list, and the event that it gives back.
class Enqueue {
public:
  Enqueue(cl_command_queue queueHandle, cl_uint waitCount, const cl_event* waitHandles, cl_event* eventOut);

  Context& context() const { return queue_->context(); }

  template <class T> Ref<T> resolve(HandleOf<T> handle, const Name& name) const {
    return resolveIn<T>(context(), handle, name);
  }

  /// Enqueues a command that calls `action`, which holds references to the objects that it uses.
  template <class Action> void submit(cl_command_type type, cl_bool blocking, Action action) {
    submitCommand(*makeRef<runtime::ActionCommand<Action>>(*queue_, type, std::move(action)), blocking);
  }

  /// A command that only takes its place in the order.
  void submitEmpty(cl_command_type type, cl_bool blocking = CL_FALSE);

  /// The `owners` hold the memory of the two boxes.
  template <class... Owners>
  void submitCopy(cl_command_type type, cl_bool blocking, Placement to, Placement from, Size3 extent,
                  Owners... owners) {
    noteSvmTarget(to);
    submit(type, blocking, [to, from, extent, kept = std::tuple(std::move(owners)...)] { copyBox(to, from, extent); });
  }

  /// A copy from a buffer to the host.
  template <class Owner>
  void submitRead(cl_command_type type, cl_bool blocking, Placement to, Placement from, Size3 extent, Owner owner) {
    noteSvmTarget(to);
    submit(type, blocking, [to, from, extent, site = report::currentCallSite(), kept = std::move(owner)] {
      checkReadBack(from, extent, site);
      copyBox(to, from, extent);
    });
  }

  template <class Owner>
  void submitFill(cl_command_type type, Placement to, Size3 extent, const runtime::Pattern& pattern, Owner owner) {
    submit(type, CL_FALSE, [to, extent, pattern, kept = std::move(owner)] { fillBox(to, extent, pattern); });
  }

private:
  /// A transfer may be given an SVM block for its host memory, whose initialisation is then no longer followed.
  void noteSvmTarget(const Placement& target) const;
  void submitCommand(runtime::Command& command, cl_bool blocking);

  Ref<Queue> queue_;
  std::vector<Ref<Event>> waits_;
  cl_event* eventOut_;
};

} // namespace clarify::api

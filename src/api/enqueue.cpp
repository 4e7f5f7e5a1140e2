#include "api/enqueue.hpp"

namespace clarify::api {

Enqueue::Enqueue(cl_command_queue queueHandle, cl_uint waitCount, const cl_event* waitHandles, cl_event* eventOut)
    : queue_(api::resolve<Queue>(queueHandle, "command_queue")), eventOut_(eventOut) {
  requireCountMatches(waitCount, "num_events_in_wait_list", waitHandles, "event_wait_list", CL_INVALID_EVENT_WAIT_LIST);
  for (cl_uint i = 0; i < waitCount; ++i)
    waits_.push_back(resolveIn<Event>(context(), waitHandles[i], {"event_wait_list", i}, CL_INVALID_EVENT_WAIT_LIST));
}

void Enqueue::submitEmpty(cl_command_type type, cl_bool blocking) {
  submit(type, blocking, [] {});
}

void Enqueue::noteSvmTarget(const Placement& target) const {
  if (target.shadow || !report::enabledChecks().has(Check::Uninitialized))
    return;
  if (const std::shared_ptr<runtime::SvmBlock> block = context().svm().find(target.start); block && block->shadow)
    block->shadow->abandon();
}

void Enqueue::submitCommand(runtime::Command& command, cl_bool blocking) {
  cl_event handle = eventOut_ ? publish(Ref<Event>(command)) : nullptr;
  try {
    queue_->enqueue(command, waits_, blocking ? runtime::Runner::Caller : runtime::Runner::Worker);
    cl_int status = blocking ? command.wait() : CL_COMPLETE;
    require(status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, status,
            "the command did not run, because an event of event_wait_list has a negative execution status");
    require(status == CL_COMPLETE, status, "the command failed with status {}", status);
  } catch (...) {
    if (handle)
      HandleTable::releaseForApplication(command);
    throw;
  }
  if (eventOut_)
    *eventOut_ = handle;
}

} // namespace clarify::api

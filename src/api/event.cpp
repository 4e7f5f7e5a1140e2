#include "api/entry_points.hpp"
#include "api/handles.hpp"
#include "api/info_writer.hpp"
#include "runtime/command.hpp"

namespace clarify::api {
namespace {

void queryEvent(Event& event, cl_event_info name, InfoWriter out) {
  switch (name) {
  case CL_EVENT_COMMAND_QUEUE:
    return out.value<cl_command_queue>(event.command() ? handleOf(&event.command()->queue()) : nullptr);
  case CL_EVENT_CONTEXT: return out.value<cl_context>(handleOf(&event.context()));
  case CL_EVENT_COMMAND_TYPE: return out.value<cl_command_type>(event.type());
  case CL_EVENT_COMMAND_EXECUTION_STATUS: return out.value<cl_int>(event.status());
  case CL_EVENT_REFERENCE_COUNT: return out.value<cl_uint>(HandleTable::applicationReferences(event));
  default: failUnknownQuery(name, "an event");
  }
}

const runtime::CommandTimes& profileOf(Event& event) {
  const runtime::Command* command = event.command();
  require(command != nullptr, CL_PROFILING_INFO_NOT_AVAILABLE, "event is a user event, which is not timed");
  if (!command->queue().isProfiling())
    throw ApiError{CL_PROFILING_INFO_NOT_AVAILABLE, "the event's command-queue does not time its commands",
                   "create the queue with CL_QUEUE_PROFILING_ENABLE"};
  if (cl_int status = event.status(); status != CL_COMPLETE)
    throw ApiError{CL_PROFILING_INFO_NOT_AVAILABLE,
                   fmt::format("the event's execution status is {}, not CL_COMPLETE", status),
                   status > 0 ? "wait for the event first, with clWaitForEvents or clFinish" : ""};
  return command->times();
}

void queryProfile(Event& event, cl_profiling_info name, InfoWriter out) {
  switch (name) {
  case CL_PROFILING_COMMAND_QUEUED: return out.value<cl_ulong>(profileOf(event).queued);
  case CL_PROFILING_COMMAND_SUBMIT: return out.value<cl_ulong>(profileOf(event).submitted);
  case CL_PROFILING_COMMAND_START: return out.value<cl_ulong>(profileOf(event).started);
  case CL_PROFILING_COMMAND_END:
  case CL_PROFILING_COMMAND_COMPLETE: return out.value<cl_ulong>(profileOf(event).ended);
  default: failUnknownQuery(name, "an event's profile");
  }
}

cl_event CL_API_CALL clCreateUserEvent(cl_context context, cl_int* errorOut) {
  return apiCreate(__func__, errorOut, [&] { return publish(makeRef<Event>(*resolve<Context>(context, "context"))); });
}

cl_int CL_API_CALL clSetUserEventStatus(cl_event handle, cl_int status) {
  return apiCall(__func__, [&] {
    Ref<Event> event = resolve<Event>(handle, "event");
    require(!event->command(), CL_INVALID_EVENT, "event is a command's, not one from clCreateUserEvent");
    require(status <= CL_COMPLETE, CL_INVALID_VALUE, "execution_status is {}, neither CL_COMPLETE nor negative",
            status);
    require(event->setUserStatus(status), CL_INVALID_OPERATION, "the event's status has already been set, to {}",
            event->status());
  });
}

cl_int CL_API_CALL clWaitForEvents(cl_uint count, const cl_event* handles) {
  return apiCall(__func__, [&] {
    requireList(count, "num_events", handles, "event_list");
    std::vector<Ref<Event>> events{resolve<Event>(handles[0], {"event_list", 0})};
    for (cl_uint i = 1; i < count; ++i)
      events.push_back(resolveIn<Event>(events[0]->context(), handles[i], {"event_list", i}));
    for (const Ref<Event>& event : events)
      event->wait();
    for (cl_uint i = 0; i < count; ++i)
      require(events[i]->status() == CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
              "event_list[{}] ended with the execution status {}", i, events[i]->status());
  });
}

cl_int CL_API_CALL clSetEventCallback(cl_event handle, cl_int trigger,
                                      void(CL_CALLBACK* notify)(cl_event, cl_int, void*), void* userData) {
  return apiCall(__func__, [&] {
    Ref<Event> event = resolve<Event>(handle, "event");
    require(notify != nullptr, CL_INVALID_VALUE, "pfn_notify is NULL");
    require(trigger == CL_SUBMITTED || trigger == CL_RUNNING || trigger == CL_COMPLETE, CL_INVALID_VALUE,
            "command_exec_callback_type is {}, not CL_SUBMITTED, CL_RUNNING or CL_COMPLETE", trigger);
    event->addCallback({trigger, [=] {
                          cl_int status = event->status();
                          notify(handle, status < 0 ? status : trigger, userData);
                        }});
  });
}

cl_int CL_API_CALL clRetainEvent(cl_event handle) { return retainHandle<Event>(__func__, handle, "event"); }

cl_int CL_API_CALL clReleaseEvent(cl_event handle) { return releaseHandle<Event>(__func__, handle, "event"); }

cl_int CL_API_CALL clGetEventInfo(cl_event handle, cl_event_info name, size_t size, void* value, size_t* sizeOut) {
  return apiCall(__func__, [&] { queryEvent(*resolve<Event>(handle, "event"), name, {size, value, sizeOut}); });
}

cl_int CL_API_CALL clGetEventProfilingInfo(cl_event handle, cl_profiling_info name, size_t size, void* value,
                                           size_t* sizeOut) {
  return apiCall(__func__, [&] { queryProfile(*resolve<Event>(handle, "event"), name, {size, value, sizeOut}); });
}

} // namespace

void addEventEntryPoints(cl_icd_dispatch& table) {
  table.clCreateUserEvent = clCreateUserEvent;
  table.clSetUserEventStatus = clSetUserEventStatus;
  table.clWaitForEvents = clWaitForEvents;
  table.clSetEventCallback = clSetEventCallback;
  table.clRetainEvent = clRetainEvent;
  table.clReleaseEvent = clReleaseEvent;
  table.clGetEventInfo = clGetEventInfo;
  table.clGetEventProfilingInfo = clGetEventProfilingInfo;
}

} // namespace clarify::api

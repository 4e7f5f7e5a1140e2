// Events, markers and barriers, flushing and waiting.

#include "watch/checks/deadlock.hpp"
#include "watch/command.hpp"
#include "watch/entries/entries.hpp"
#include "watch/idleness.hpp"

namespace clarify::watch {
namespace {

using Type = Command::Type;
using EventCallback = Callback<void (*)(cl_event, cl_int, void*)>;

void wait(auto& call, const Clock& clock, auto... arguments) {
  std::shared_ptr<void> waiting = beginWait(call, clock);
  call.forward(arguments...);
  if (call.succeeded() || call.status() == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    observeFinished(clock);
}

cl_int finish(cl_command_queue handle) {
  return enter<&Table::clFinish>(Purpose::Tidy, [&](auto& call) {
    Clock clock;
    if (std::shared_ptr<Queue> queue = call.resolve(handle))
      clock.add(queue->order.everything());
    wait(call, clock, handle);
  });
}

cl_int flush(cl_command_queue queue) {
  return enter<&Table::clFlush>(Purpose::Tidy, [&](auto& call) {
    deadlock::onFlush();
    call.forward(queue);
  });
}

cl_int waitForEvents(cl_uint count, const cl_event* events) {
  return enter<&Table::clWaitForEvents>(Purpose::Tidy, [&](auto& call) {
    Clock clock;
    for (cl_uint index = 0; events != nullptr && index < count; ++index)
      if (std::shared_ptr<Event> event = call.resolve(events[index]))
        clock.add(event->clock);
    wait(call, clock, count, call.unwrap(count, events).get());
  });
}

cl_event createUserEvent(cl_context context, cl_int* status) {
  auto finish = [](Call& call, const std::shared_ptr<Event>& event) {
    if (!event)
      return;
    auto chain = std::make_shared<Chain>(Chain{.issued = 1, .isUserEvent = true, .created = call.site()});
    event->clock.add(Stamp{chain, 1});
    event->userEvent = chain;
    chain->fail = [&table = call.driver().table(), inner = static_cast<cl_event>(event->inner)] {
      table.clSetUserEventStatus(inner, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    };
  };
  return create<&Table::clCreateUserEvent, Purpose::Prepare, cl_event>(finish, context, status);
}

cl_int setUserEventStatus(cl_event handle, cl_int status) {
  return enter<&Table::clSetUserEventStatus>(Purpose::Tidy, [&](auto& call) {
    std::shared_ptr<Event> event = call.resolve(handle);
    if (event && event->userEvent && event->userEvent->failed)
      return;
    if (call.forward(handle, status) == CL_SUCCESS)
      event->clock.markFinished();
  });
}

void onEventStatus(cl_event, cl_int status, void* data) {
  auto callback = EventCallback::reclaim(data);
  void* handle = nullptr;
  {
    Lock lock;
    handle = handBack(callback->object.get());
    if (status <= CL_COMPLETE)
      observeFinished(static_cast<Event&>(*callback->object).clock);
  }
  callback->function(static_cast<cl_event>(handle), status, callback->userData);
  Lock lock;
  idleness::countPendingCallbacks(-1);
}

cl_int setEventCallback(cl_event event, cl_int status, void (*function)(cl_event, cl_int, void*), void* userData) {
  return enter<&Table::clSetEventCallback>(Purpose::Prepare, [&](auto& call) {
    auto callback = std::make_unique<EventCallback>(function, userData, call.resolve(event));
    if (call.forward(event, status, function != nullptr ? onEventStatus : nullptr, callback.get()) != CL_SUCCESS)
      return;
    std::ignore = callback.release();
    idleness::countPendingCallbacks(+1);
  });
}

template <auto Function, Type Which>
cl_int enqueueWithWaitList(cl_command_queue queue, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return enter<Function>(
      Purpose::Tidy, [&](auto& call) { Command(call, Which, queue, {waitCount, waits, event}).submit(call, queue); });
}

cl_int enqueueMarker(cl_command_queue queue, cl_event* event) {
  return enter<&Table::clEnqueueMarker>(Purpose::Tidy, [&](auto& call) {
    Command(call, Type::Marker, queue, {.eventOut = event}).submitAs([&](const cl_event*, cl_event* inner) {
      return call.forward(queue, inner);
    });
  });
}

cl_int enqueueBarrier(cl_command_queue queue) {
  return enter<&Table::clEnqueueBarrier>(Purpose::Tidy, [&](auto& call) {
    Command(call, Type::Barrier, queue, {}).submitAs([&](const cl_event*, cl_event*) { return call.forward(queue); });
  });
}

cl_int enqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event* events) {
  return enter<&Table::clEnqueueWaitForEvents>(Purpose::Tidy, [&](auto& call) {
    call.resolve(queue);
    auto inner = call.unwrap(count, events);
    Command(call, Type::Barrier, queue, {count, events}).submitAs([&](const cl_event*, cl_event*) {
      return call.forward(queue, count, inner.get());
    });
  });
}

} // namespace

void addEventEntries(Table& table) {
  table.clFinish = finish;
  table.clFlush = flush;
  table.clWaitForEvents = waitForEvents;
  table.clCreateUserEvent = createUserEvent;
  table.clSetUserEventStatus = setUserEventStatus;
  table.clSetEventCallback = setEventCallback;
  table.clEnqueueMarkerWithWaitList = enqueueWithWaitList<&Table::clEnqueueMarkerWithWaitList, Type::Marker>;
  table.clEnqueueBarrierWithWaitList = enqueueWithWaitList<&Table::clEnqueueBarrierWithWaitList, Type::Barrier>;
  table.clEnqueueMarker = enqueueMarker;
  table.clEnqueueBarrier = enqueueBarrier;
  table.clEnqueueWaitForEvents = enqueueWaitForEvents;
  addPlainEntries<Purpose::Prepare, &Table::clCreateEventFromGLsyncKHR, &Table::clCreateEventFromEGLSyncKHR>(table);
}

} // namespace clarify::watch

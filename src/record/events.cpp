// Events, waits, and the commands that move no bytes.

#include "record/entries.hpp"
#include "record/sequence.hpp"
#include "runtime/callback_thread.hpp"

namespace clarify::record {
namespace {

using Order = Command::Order;

/// The driver ends a held command before we have read its results. The program must not learn of that end, and change
/// or free the memory, until we have.
template <auto Function, class Handle, class... Rest> cl_int thenSettle(Handle handle, Rest... rest) {
  cl_int status = (vendorOf(handle).*Function)(handle, rest...);
  auto lock = session::lock();
  return status;
}

cl_int waitForEvents(cl_uint count, const cl_event* events) {
  cl_int status = vendorOf(count != 0 && events != nullptr ? events[0] : nullptr).clWaitForEvents(count, events);
  auto lock = session::lock();
  return status;
}

cl_int setUserEventStatus(cl_event event, cl_int outcome) {
  auto lock = session::lock();
  cl_int status = vendorOf(event).clSetUserEventStatus(event, outcome);
  runFreedCommands();
  return status;
}

/// A callback may enqueue, and so wait for the driver: on one of the driver's own threads that might never end.
struct EventCallback {
  void (*function)(cl_event, cl_int, void*);
  void* userData;

  static inline thread_local const void* beingSet = nullptr;

  static void relay(cl_event event, cl_int status, void* data) {
    std::unique_ptr<EventCallback> callback(static_cast<EventCallback*>(data));
    if (data == beingSet)
      return callback->function(event, status, callback->userData);
    std::list<runtime::Callback> due;
    due.emplace_back(status, [event, status, call = *callback] {
      session::lock().unlock();
      call.function(event, status, call.userData);
    });
    runtime::postCallbacks(due);
  }
};

cl_int setEventCallback(cl_event event, cl_int when, void (*function)(cl_event, cl_int, void*), void* userData) {
  auto callback = std::make_unique<EventCallback>(function, userData);
  const void* outer = std::exchange(EventCallback::beingSet, callback.get());
  cl_int status = vendorOf(event).clSetEventCallback(event, when, function != nullptr ? EventCallback::relay : nullptr,
                                                     callback.get());
  EventCallback::beingSet = outer;
  if (status == CL_SUCCESS)
    std::ignore = callback.release();
  return status;
}

/// For a function whose arguments are the queue, `arguments`, and the three about events.
template <auto Function> cl_int pass(Command command, auto... arguments) {
  auto lock = session::lock();
  cl_command_queue queue = command.queue;
  return submit(lock, std::move(command), [&](cl_bool, Waits waits, cl_event* event) {
    return (vendorOf(queue).*Function)(queue, arguments..., waits.count, waits.events, event);
  });
}

template <auto Function, Order Which>
cl_int enqueueOrder(cl_command_queue queue, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return pass<Function>({queue, {waitCount, waits}, event, CL_FALSE, Which});
}

// The three of OpenCL 1.1 take no gate. They change nothing, so they need none.

cl_int enqueueMarker(cl_command_queue queue, cl_event* eventOut) {
  auto lock = session::lock();
  return submit(lock, {.queue = queue, .eventOut = eventOut, .order = Order::Marker},
                [&](cl_bool, Waits, cl_event* event) {
                  return vendorOf(queue).clEnqueueMarker(queue, eventOut != nullptr ? event : nullptr);
                });
}

cl_int enqueueBarrier(cl_command_queue queue) {
  auto lock = session::lock();
  return submit(lock, {.queue = queue, .order = Order::Barrier},
                [&](cl_bool, Waits, cl_event*) { return vendorOf(queue).clEnqueueBarrier(queue); });
}

cl_int enqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event* events) {
  auto lock = session::lock();
  return submit(
      lock, {.queue = queue, .waits = {count, events}, .order = Order::Barrier},
      [&](cl_bool, Waits, cl_event*) { return vendorOf(queue).clEnqueueWaitForEvents(queue, count, events); });
}

cl_int migrate(cl_command_queue queue, cl_uint count, const cl_mem* objects, cl_mem_migration_flags flags,
               cl_uint waitCount, const cl_event* waits, cl_event* event) {
  cl_int status = pass<&Table::clEnqueueMigrateMemObjects>({queue, {waitCount, waits}, event}, count, objects, flags);
  auto lock = session::lock();
  for (cl_uint index = 0; status == CL_SUCCESS && index < count; ++index)
    if (auto memory = Memories::find(objects[index]); memory && (flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0)
      skip({memory});
  return status;
}

cl_int migrateSvm(cl_command_queue queue, cl_uint count, const void** pointers, const std::size_t* sizes,
                  cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return pass<&Table::clEnqueueSVMMigrateMem>({queue, {waitCount, waits}, event}, count, pointers, sizes, flags);
}

template <auto Function>
cl_int handOver(cl_command_queue queue, cl_uint count, const cl_mem* objects, cl_uint waitCount, const cl_event* waits,
                cl_event* event) {
  return pass<Function>({queue, {waitCount, waits}, event}, count, objects);
}

/// The program's function, on the driver's thread, will call `clSVMFree`, which needs the lock.
cl_int enqueueFree(cl_command_queue queue, cl_uint count, void** pointers,
                   void (*function)(cl_command_queue, cl_uint, void**, void*), void* userData, cl_uint waitCount,
                   const cl_event* waits, cl_event* event) {
  auto lock = session::lock();
  cl_int status = pass<&Table::clEnqueueSVMFree>(
      {.queue = queue, .waits = {waitCount, waits}, .eventOut = event, .isLoose = function != nullptr}, count, pointers,
      function, userData);
  for (cl_uint index = 0; status == CL_SUCCESS && function == nullptr && index < count; ++index)
    forgetSvm(pointers[index]);
  return status;
}

cl_int enqueueNativeKernel(cl_command_queue queue, void (*function)(void*), void* arguments, std::size_t size,
                           cl_uint memoryCount, const cl_mem* memory, const void** places, cl_uint waitCount,
                           const cl_event* waits, cl_event* event) {
  auto lock = session::lock();
  auto recording = std::make_unique<Recording>("clEnqueueNativeKernel", queue);
  recording->leaveOut("it runs the host's code");
  recording->reachesAnywhere = true;
  return pass<&Table::clEnqueueNativeKernel>(
      {queue, {waitCount, waits}, event, CL_FALSE, Order::Plain, true, std::move(recording)}, function, arguments, size,
      memoryCount, memory, places);
}

template <auto... Functions> void interceptWaits(Table& table) {
  (intercept(table.*Functions, thenSettle<Functions>), ...);
}
template <auto... Functions> void interceptHandOvers(Table& table) {
  (intercept(table.*Functions, handOver<Functions>), ...);
}

} // namespace

void addEventEntries(Table& table) {
  interceptWaits<&Table::clFinish, &Table::clGetEventInfo, &Table::clGetEventProfilingInfo>(table);
  interceptHandOvers<&Table::clEnqueueAcquireGLObjects, &Table::clEnqueueReleaseGLObjects,
                     &Table::clEnqueueAcquireEGLObjectsKHR, &Table::clEnqueueReleaseEGLObjectsKHR>(table);
  intercept(table.clWaitForEvents, waitForEvents);
  intercept(table.clSetUserEventStatus, setUserEventStatus);
  intercept(table.clSetEventCallback, setEventCallback);
  intercept(table.clEnqueueMarkerWithWaitList, enqueueOrder<&Table::clEnqueueMarkerWithWaitList, Order::Marker>);
  intercept(table.clEnqueueBarrierWithWaitList, enqueueOrder<&Table::clEnqueueBarrierWithWaitList, Order::Barrier>);
  intercept(table.clEnqueueMarker, enqueueMarker);
  intercept(table.clEnqueueBarrier, enqueueBarrier);
  intercept(table.clEnqueueWaitForEvents, enqueueWaitForEvents);
  intercept(table.clEnqueueMigrateMemObjects, migrate);
  intercept(table.clEnqueueSVMMigrateMem, migrateSvm);
  intercept(table.clEnqueueSVMFree, enqueueFree);
  intercept(table.clEnqueueNativeKernel, enqueueNativeKernel);
}

} // namespace clarify::record

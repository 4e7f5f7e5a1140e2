// Retaining and releasing, and the callbacks for an object's end.

#include "watch/checks/deadlock.hpp"
#include "watch/checks/host_pointer.hpp"
#include "watch/checks/leak.hpp"
#include "watch/checks/object_lifetime.hpp"
#include "watch/checks/transfer_in_flight.hpp"
#include "watch/entries/entries.hpp"
#include "watch/idleness.hpp"

namespace clarify::watch {
namespace {

template <auto Function, ApiHandle H> cl_int retain(H handle) {
  return enter<Function>(Purpose::Query, [&](auto& call) {
    std::shared_ptr<Object> object = call.resolve(handle);
    if (call.forward(handle) != CL_SUCCESS || object->handle->references++ != 0)
      return;
    object->handle->owner = object;
    leak::onCreated(*object->handle);
  });
}

/// Gives up one of the program's references, before the driver hears of it: another thread may do the same meanwhile.
std::shared_ptr<Object> dropReference(Call& call, const void* address, Kind kind) {
  // Releasing null is a habit of clean-up code, and depends on nothing.
  if (address == nullptr)
    return nullptr;
  Handle* handle = findHandle(address);
  if (handle != nullptr && handle->kind == kind && handle->references == 0) {
    object_lifetime::onReleasedAgain(call, *handle);
    throw Refusal{invalidCodeFor(kind)};
  }
  std::shared_ptr<Object> object = call.resolve(address, kind, CL_SUCCESS);
  if (--handle->references == 0) {
    handle->owner.reset();
    handle->released = call.site();
    leak::onReleased(*handle);
  }
  if (kind == Kind::Queue)
    deadlock::onFlush();
  return object;
}

template <auto Function, ApiHandle H> cl_int release(H handle) {
  return enter<Function>(Purpose::Tidy, [&](auto& call) {
    std::shared_ptr<Object> object = dropReference(call, handle, HandleTraits<H>::kind);
    if constexpr (std::is_same_v<H, cl_event>)
      if (object && object->handle->references == 0 && deadlock::onLastRelease(static_cast<Event&>(*object)))
        return;
    if constexpr (std::is_same_v<H, cl_command_queue>)
      if (object && object->handle->references == 0)
        idleness::onLastRelease(static_cast<Queue&>(*object));
    H inner = object ? static_cast<H>(object->inner) : nullptr;
    // What we know of the object goes first, since the driver may now free memory that we are watching.
    object.reset();
    call.forgetObjects();
    call.forward(Inner<H>{inner});
  });
}

/// The object is gone by the time of the callback, so only the value of its handle is kept.
template <ApiHandle H> struct EndCallback {
  void (*function)(H, void*);
  void* userData;
  H handle;
  std::weak_ptr<Loan> loan;

  static void run(H, void* data) {
    std::unique_ptr<EndCallback> callback(static_cast<EndCallback*>(data));
    {
      // The program learns here that the object's commands have finished, and we do not know which those are.
      Lock lock;
      transfer_in_flight::forgetAll();
      if (std::shared_ptr<Loan> ended = callback->loan.lock())
        host_pointer::onDestroyed(*ended);
    }
    callback->function(callback->handle, callback->userData);
  }
};

template <auto Function, ApiHandle H> cl_int setEndCallback(H handle, void (*function)(H, void*), void* userData) {
  return enter<Function>(Purpose::Prepare, [&](auto& call) {
    auto callback = std::make_unique<EndCallback<H>>(function, userData, handle);
    if constexpr (std::is_same_v<H, cl_mem>)
      if (std::shared_ptr<Memory> memory = call.resolve(handle))
        callback->loan = memory->storage->loan;
    if (call.forward(handle, function != nullptr ? EndCallback<H>::run : nullptr, callback.get()) == CL_SUCCESS)
      std::ignore = callback.release();
  });
}

template <auto Retain, auto Release> void addPair(Table& table) {
  table.*Retain = retain<Retain>;
  table.*Release = release<Release>;
}

} // namespace

void addReferenceEntries(Table& table) {
  addPair<&Table::clRetainContext, &Table::clReleaseContext>(table);
  addPair<&Table::clRetainCommandQueue, &Table::clReleaseCommandQueue>(table);
  addPair<&Table::clRetainMemObject, &Table::clReleaseMemObject>(table);
  addPair<&Table::clRetainSampler, &Table::clReleaseSampler>(table);
  addPair<&Table::clRetainProgram, &Table::clReleaseProgram>(table);
  addPair<&Table::clRetainKernel, &Table::clReleaseKernel>(table);
  addPair<&Table::clRetainEvent, &Table::clReleaseEvent>(table);
  addPlainEntries<Purpose::Query, &Table::clRetainDevice, &Table::clReleaseDevice, &Table::clRetainDeviceEXT,
                  &Table::clReleaseDeviceEXT>(table);
  table.clSetMemObjectDestructorCallback = setEndCallback<&Table::clSetMemObjectDestructorCallback>;
  table.clSetContextDestructorCallback = setEndCallback<&Table::clSetContextDestructorCallback>;
  table.clSetProgramReleaseCallback = setEndCallback<&Table::clSetProgramReleaseCallback>;
}

} // namespace clarify::watch

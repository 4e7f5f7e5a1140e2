#pragma once

#include "api/call.hpp"
#include "api/platform.hpp"
#include "runtime/context.hpp"
#include "runtime/handle_table.hpp"

namespace clarify::runtime {
class Buffer;
class Event;
class Image;
class Kernel;
class Memory;
class Program;
class Queue;
class Sampler;
} // namespace clarify::runtime

/// Between the application's handles and the runtime's objects.
namespace clarify::api {

using runtime::Buffer;
using runtime::Context;
using runtime::Event;
using runtime::HandleTable;
using runtime::Image;
using runtime::Kernel;
using runtime::makeRef;
using runtime::Memory;
using runtime::ObjectKind;
using runtime::Program;
using runtime::Queue;
using runtime::Ref;
using runtime::Sampler;

/// `Kind` and `OtherKind` are what a handle of the type may refer to.
template <class H, cl_int Invalid, ObjectKind Kind, ObjectKind OtherKind = Kind> struct HandleTraits {
  using Handle = H;
  static constexpr cl_int invalid = Invalid;
  static constexpr ObjectKind kind = Kind;
  static constexpr ObjectKind otherKind = OtherKind;
};

template <class T> struct Traits;
template <> struct Traits<Context> : HandleTraits<cl_context, CL_INVALID_CONTEXT, ObjectKind::Context> {};
template <> struct Traits<Queue> : HandleTraits<cl_command_queue, CL_INVALID_COMMAND_QUEUE, ObjectKind::Queue> {};
template <> struct Traits<Buffer> : HandleTraits<cl_mem, CL_INVALID_MEM_OBJECT, ObjectKind::Buffer> {};
template <> struct Traits<Image> : HandleTraits<cl_mem, CL_INVALID_MEM_OBJECT, ObjectKind::Image> {};
template <>
struct Traits<Memory> : HandleTraits<cl_mem, CL_INVALID_MEM_OBJECT, ObjectKind::Buffer, ObjectKind::Image> {};
template <> struct Traits<Sampler> : HandleTraits<cl_sampler, CL_INVALID_SAMPLER, ObjectKind::Sampler> {};
template <> struct Traits<Program> : HandleTraits<cl_program, CL_INVALID_PROGRAM, ObjectKind::Program> {};
template <> struct Traits<Kernel> : HandleTraits<cl_kernel, CL_INVALID_KERNEL, ObjectKind::Kernel> {};
template <> struct Traits<Event> : HandleTraits<cl_event, CL_INVALID_EVENT, ObjectKind::Event> {};

template <class T> using HandleOf = typename Traits<T>::Handle;

/// How a sentence names a parameter, or one element of it.
struct Name {
  Name(const char* parameter, std::optional<std::size_t> index = {}) : parameter(parameter), index(index) {}
  std::string text() const;

  const char* parameter;
  std::optional<std::size_t> index;
};

Ref<runtime::Object> resolveObject(const void* handle, const Name& name, cl_int code, ObjectKind kind,
                                   ObjectKind otherKind);

template <class T> Ref<T> resolve(HandleOf<T> handle, const Name& name, cl_int code = Traits<T>::invalid) {
  return resolveObject(handle, name, code, Traits<T>::kind, Traits<T>::otherKind).template downcast<T>();
}

/// An object that must belong to `context`.
template <class T>
Ref<T> resolveIn(const Context& context, HandleOf<T> handle, const Name& name, cl_int code = Traits<T>::invalid) {
  Ref<T> object = resolve<T>(handle, name, code);
  if (&object->context() != &context)
    fail(CL_INVALID_CONTEXT, "{} belongs to another context than the other objects of this call", name.text());
  return object;
}

template <class T> HandleOf<T> handleOf(const T* object) {
  return object ? reinterpret_cast<HandleOf<T>>(object->slot()) : nullptr;
}

/// Gives the application its handle, and first reference, to a new object.
template <class T> HandleOf<T> publish(const Ref<T>& object) {
  return reinterpret_cast<HandleOf<T>>(HandleTable::publish(*object, &dispatchTable()));
}

template <class T> cl_int retainHandle(const char* function, HandleOf<T> handle, const char* name) {
  return apiCall(function, [&] { HandleTable::retainForApplication(*resolve<T>(handle, name)); });
}

template <class T> cl_int releaseHandle(const char* function, HandleOf<T> handle, const char* name) {
  return apiCall(function, [&] {
    require(HandleTable::releaseForApplication(*resolve<T>(handle, name)), Traits<T>::invalid,
            "{} has been released more often than it was created and retained", name);
  });
}

cl_device_id deviceId();
void requirePlatform(cl_platform_id platform);
void requireDevice(cl_device_id device, const Name& name = "device");
/// `num_devices` and `device_list`, which may be left out.
void requireDeviceList(cl_uint count, const cl_device_id* devices);

} // namespace clarify::api

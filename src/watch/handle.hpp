#pragma once

#include "report/finding.hpp"
#include "watch/driver.hpp"

#include <memory>

namespace clarify::watch {

enum class Kind : std::uint8_t { Platform, Device, Context, Queue, Memory, Sampler, Program, Kernel, Event };
inline constexpr std::size_t kindCount = 9;

const char* nounFor(Kind kind);
/// The error code for a handle that should have been of this kind.
cl_int invalidCodeFor(Kind kind);

struct Handle;

/// What the watch knows of one of the driver's objects. It lives while the program holds a reference, or another
/// object could give its handle back in a query.
struct Object : std::enable_shared_from_this<Object> {
  virtual ~Object();

  const Driver* driver = nullptr;
  void* inner = nullptr;
  Handle* handle = nullptr;
  std::shared_ptr<Object> parent;
};

/// What the program's handles point to. The loader reads the first word before we see the handle, so it is never
/// freed; it outlives its object as a tombstone, and is reused only after thousands of others.
struct Handle {
  const cl_icd_dispatch* dispatch = nullptr;
  Object* object = nullptr;
  std::shared_ptr<Object> owner; ///< Set while `references` is not 0.
  Handle* nextRetired = nullptr;
  std::uint32_t references = 0;
  std::uint32_t generation = 0;
  report::CallSite created = report::CallSite::Unknown;
  report::CallSite released = report::CallSite::Unknown;
  Kind kind = Kind::Platform;
  bool handedBack = false; ///< A query or a callback has given it to the program, which may use it unretained.
};

/// Gives the object a handle, and the program one reference to it.
void publish(Kind kind, std::shared_ptr<Object> object, report::CallSite created);
/// Safe with any address. Null if it was never a handle.
Handle* findHandle(const void* address);

void setInner(Object& object, void* inner);
/// Null for an object that the program has not been given, and for any event.
Object* findByInner(const void* inner);

const cl_icd_dispatch& dispatchTable();

} // namespace clarify::watch

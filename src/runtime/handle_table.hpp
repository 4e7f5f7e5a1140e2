#pragma once

#include "runtime/object.hpp"

#include <optional>

namespace clarify::runtime {

/// Refers to a published object without keeping it alive.
struct WeakRef {
  const HandleSlot* slot = nullptr;
  std::uint32_t generation = 0;
};

/// The addresses that the application knows objects by.
///
/// The loader reads the first word of a handle before we see it, so a slot is never freed, and it is reused only after
/// thousands of others. The application's references are counted apart from ours: one release too many is refused
/// rather than taken from a command that still uses the object.
class HandleTable {
public:
  struct Entry {
    std::optional<ObjectKind> kind; ///< Empty if the address was never a handle.
    Ref<Object> object;             ///< Null if it is gone.
  };

  /// Gives the object a slot that starts with `dispatchTable`, and the application one reference.
  static HandleSlot* publish(Object& object, const void* dispatchTable);
  /// Safe with any address.
  static Entry find(const void* address);

  static WeakRef weaken(const Object& object);
  static Ref<Object> strengthen(WeakRef weak);

  static void retainForApplication(Object& object);
  /// False if the application holds no reference.
  static bool releaseForApplication(Object& object);
  static std::uint32_t applicationReferences(const Object& object);

private:
  static Ref<Object> retainUnlessDying(Object* object);
};

} // namespace clarify::runtime

#pragma once

#include "record/session.hpp"

#include <memory>
#include <unordered_map>

namespace clarify::record {

/// What the recorder knows of the driver's objects of one kind. Each lives while the program holds a reference to it,
/// or another object or a waiting command needs it. The program's last release reaches the driver only then, so the
/// handle stays usable without a reference of our own, which the program could see in its counts.
template <class Handle, class Object, auto Retain, auto Release> class Registry {
public:
  static std::shared_ptr<Object> add(Handle handle, Object object) {
    auto destroy = [handle](Object* dead) {
      entries.erase(handle);
      // The driver's child goes before the parents that ours keeps.
      std::unique_ptr<Object> remains(dead);
      (vendorOf(handle).*Release)(handle);
    };
    std::shared_ptr<Object> added(new Object(std::move(object)), destroy);
    entries[handle] = {added, added, 1};
    return added;
  }

  /// Safe with any value.
  static std::shared_ptr<Object> find(const void* handle) {
    auto entry = entries.find(handle);
    return entry != entries.end() ? entry->second.object.lock() : nullptr;
  }

  static std::vector<std::shared_ptr<Object>> all() {
    std::vector<std::shared_ptr<Object>> objects;
    objects.reserve(entries.size());
    for (const auto& [handle, entry] : entries)
      objects.push_back(entry.object.lock());
    return objects;
  }

  static void addEntries(Table& table) {
    table.*Retain = retain;
    table.*Release = release;
  }

private:
  struct Entry {
    std::weak_ptr<Object> object;
    std::shared_ptr<Object> owner; ///< Set while `references` is not 0.
    std::size_t references = 0;
  };

  static cl_int retain(Handle handle) {
    auto lock = session::lock();
    auto entry = entries.find(handle);
    if (entry == entries.end() || entry->second.references++ != 0)
      return (vendorOf(handle).*Retain)(handle);
    entry->second.owner = entry->second.object.lock();
    return CL_SUCCESS;
  }

  static cl_int release(Handle handle) {
    auto lock = session::lock();
    auto entry = entries.find(handle);
    if (entry == entries.end() || --entry->second.references != 0)
      return (vendorOf(handle).*Release)(handle);
    std::shared_ptr<Object> last = std::move(entry->second.owner);
    return CL_SUCCESS;
  }

  static inline std::unordered_map<const void*, Entry> entries;
};

/// The entry point of a function that makes an object from the handle in its first parameter. `Adopt` is given the new
/// handle, under the lock.
template <auto Function, auto Adopt, class First, class... Rest> auto create(First first, Rest... rest) {
  auto made = (vendorOf(first).*Function)(first, rest...);
  if (made != nullptr) {
    auto lock = session::lock();
    Adopt(made);
  }
  return made;
}

/// Replaces an entry, unless the driver lacks the function.
template <class Function> void intercept(Function*& entry, std::type_identity_t<Function*> ours) {
  entry = entry != nullptr ? ours : nullptr;
}

template <auto Adopt, auto... Functions> void interceptCreation(Table& table) {
  (intercept(table.*Functions, create<Functions, Adopt>), ...);
}

} // namespace clarify::record

#pragma once

#include "watch/call.hpp"

/// Each file of this folder puts its entry points into the dispatch table.
namespace clarify::watch {

void addContextEntries(Table& table);
void addQueryEntries(Table& table);
void addReferenceEntries(Table& table);
void addMemoryEntries(Table& table);
void addProgramEntries(Table& table);
void addKernelEntries(Table& table);
void addTransferEntries(Table& table);
void addEventEntries(Table& table);
void addSvmEntries(Table& table);

/// What the program is given for the driver's extension function at `address`, which would not understand our handles.
void* translateFunction(const Driver& driver, const char* name, void* address);

/// Our handle for an object that the driver has just named in a query or a callback, or null.
void* handBack(const void* inner);
void* handBack(Object* object);
/// The same for a device, which is wrapped when it is first seen and lives for ever.
void* handBackDevice(Call& call, cl_device_id inner);

/// The entry point of a function that needs only its handles translated, and its result wrapped.
template <auto Function, Purpose Why, class Signature = std::remove_reference_t<decltype(Table().*Function)>>
struct PlainEntry;

template <auto Function, Purpose Why, class... Parameters> struct PlainEntry<Function, Why, cl_int (*)(Parameters...)> {
  static cl_int call(Parameters... arguments) {
    return enter<Function>(Why, [&](auto& call) { call.forward(arguments...); });
  }
};

/// Splits `errcode_ret` from the arguments of a function that makes an object, and lets `finish` complete that.
template <auto Function, Purpose Why, ApiHandle H> H create(auto&& finish, auto... arguments) {
  std::tuple all{arguments...};
  constexpr std::size_t last = sizeof...(arguments) - 1;
  return enter<Function>(Why, std::get<last>(all), [&](auto& call) {
    auto forward = [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      return call.forward(std::get<Index>(all)...);
    };
    auto object = call.wrap(forward(std::make_index_sequence<last>()));
    finish(call, object);
    return handleOf<H>(object);
  });
}

template <auto Function, Purpose Why, ApiHandle H, class... Parameters>
struct PlainEntry<Function, Why, H (*)(Parameters...)> {
  static H call(Parameters... arguments) {
    return create<Function, Why, H>([](Call&, const auto&) {}, arguments...);
  }
};

template <Purpose Why, auto... Functions> void addPlainEntries(Table& table) {
  ((table.*Functions = PlainEntry<Functions, Why>::call), ...);
}

/// Asks the driver about one of its objects, behind the program's back. Zero if it does not answer.
template <class T, class H>
T ask(cl_int (*query)(H, cl_uint, std::size_t, void*, std::size_t*), const Object& object, cl_uint name) {
  Unlock unlock;
  T value{};
  query(static_cast<H>(object.inner), name, sizeof(T), &value, nullptr); // NOLINT(bugprone-sizeof-expression)
  return value;
}

/// A callback of the program's, with the object that it is about.
template <class Function> struct Callback {
  Function function;
  void* userData;
  std::shared_ptr<Object> object;

  /// Takes back what was given to the driver as its user data. The last reference to `object` goes under the lock.
  static auto reclaim(void* data) {
    auto destroy = [](Callback* callback) {
      Lock lock;
      delete callback;
    };
    return std::unique_ptr<Callback, decltype(destroy)>(static_cast<Callback*>(data));
  }
};

} // namespace clarify::watch

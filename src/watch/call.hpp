#pragma once

#include "report/call_stack.hpp"
#include "watch/lock.hpp"
#include "watch/objects.hpp"

#include <new>
#include <string_view>
#include <tuple>

namespace clarify::watch {

using Table = cl_icd_dispatch;

/// What a function is for, which says how much its failure matters and its success proves.
enum class Purpose : std::uint8_t {
  Query,   ///< Also retaining. Frequent and harmless, so its call site is taken only if it goes wrong.
  Tidy,    ///< Waiting, flushing and releasing, which a program also does when it is giving up.
  Prepare, ///< Making an object.
  Work,    ///< Building, setting arguments and enqueueing.
};

/// Ends a call that must not reach the driver. The reason has been reported.
struct Refusal {
  cl_int code;
};

/// An argument that is already the driver's handle.
template <ApiHandle H> struct Inner {
  H handle;
  operator H() const { return handle; }
};

/// One OpenCL call in progress. It holds the lock, except while the driver runs.
class Call {
public:
  Call(std::string_view function, Purpose purpose);
  ~Call();

  /// Whether this thread is inside a call, where it is the driver that touches memory rather than the program.
  static bool inProgress();

  /// The program's stack pointer at the innermost call of this thread, or a little less; 0 outside any.
  static std::uint64_t stackPointer();

  std::string_view function() const { return function_; }
  Purpose purpose() const { return purpose_; }
  /// In a query, the first use gives up the lock for a moment.
  report::CallSite site();
  const Driver& driver() const;
  /// The kernel that the call is about, or null.
  const Kernel* kernel() const { return static_cast<const Kernel*>(kernel_.get()); }
  /// Stops keeping the call's objects alive.
  void forgetObjects();

  cl_int status() const { return status_; }
  bool succeeded() const { return status_ == CL_SUCCESS; }
  /// Null unless the driver has failed the call.
  const std::shared_ptr<FailedCall>& failure() const { return failure_; }

  /// Null for a null handle, which is for the driver to judge. Any other bad handle is reported and refused.
  template <ApiHandle H> std::shared_ptr<ObjectOf<H>> resolve(H handle, cl_int refusal = CL_SUCCESS) {
    return std::static_pointer_cast<ObjectOf<H>>(resolve(handle, HandleTraits<H>::kind, refusal));
  }
  /// `refusal` is the error code, if it is not the usual one for the kind.
  std::shared_ptr<Object> resolve(const void* handle, Kind kind, cl_int refusal);

  /// The driver's handle for one of ours. Anything else is returned as it is.
  template <class T> T unwrap(T value) {
    if constexpr (ApiHandle<T>) {
      std::shared_ptr<Object> object = resolve(value);
      return object ? static_cast<T>(object->inner) : nullptr;
    } else {
      return value;
    }
  }

  /// Null if `handles` is.
  template <ApiHandle H> std::unique_ptr<H[]> unwrap(cl_uint count, const H* handles) {
    if (handles == nullptr)
      return nullptr;
    auto inner = std::make_unique<H[]>(count);
    for (cl_uint index = 0; index < count; ++index)
      inner[index] = unwrap(handles[index]);
    return inner;
  }

  /// Wraps an object that the driver has made, or is about to make. `parent` defaults to the call's first handle.
  template <ApiHandle H> std::shared_ptr<ObjectOf<H>> make(std::shared_ptr<Object> parent = nullptr) {
    auto object = std::make_shared<ObjectOf<H>>();
    adopt(HandleTraits<H>::kind, object, std::move(parent));
    return object;
  }
  /// Null if `inner` is.
  template <ApiHandle H> std::shared_ptr<ObjectOf<H>> wrap(H inner, std::shared_ptr<Object> parent = nullptr) {
    if (inner == nullptr) {
      noteMissing(HandleTraits<H>::kind);
      return nullptr;
    }
    auto object = make<H>(std::move(parent));
    setInner(*object, inner);
    return object;
  }

  /// Runs `body` and gives the status of the call. Nothing is thrown into the program.
  cl_int guard(auto&& body) {
    try {
      body();
    } catch (const Refusal& refusal) {
      refuse(refusal.code);
    } catch (const std::bad_alloc&) {
      status_ = CL_OUT_OF_HOST_MEMORY;
    }
    return status_;
  }

protected:
  /// Takes in the driver's answer.
  void conclude(cl_int status);

private:
  void adopt(Kind kind, const std::shared_ptr<Object>& object, std::shared_ptr<Object> parent);
  void noteMissing(Kind kind);
  void refuse(cl_int code);

  const Call* outer_;
  std::uint64_t stackPointer_ = addressOf(this);
  std::string_view function_;
  Purpose purpose_;
  std::optional<report::CallSite> site_;
  std::optional<report::KnownCallSite> siteForDriver_;
  std::optional<Lock> lock_;
  std::shared_ptr<Object> subject_;
  std::shared_ptr<Object> kernel_;
  const Driver* driver_ = nullptr;
  cl_int status_ = CL_SUCCESS;
  std::shared_ptr<FailedCall> failure_;
};

/// "clFinish" for `&Table::clFinish`.
template <auto Function> consteval std::string_view functionName() {
  std::string_view signature = __PRETTY_FUNCTION__;
  signature.remove_prefix(signature.rfind("::") + 2);
  return signature.substr(0, signature.find_first_of(";]"));
}

template <auto Function> class CallOf : public Call {
public:
  explicit CallOf(Purpose purpose) : Call(functionName<Function>(), purpose) {}

  /// Calls the driver with the handles among `arguments` unwrapped. Leave out `errcode_ret`.
  auto forward(auto... arguments) {
    std::tuple inner{unwrap(arguments)...};
    auto function = driver().table().*Function;
    if (function == nullptr)
      throw Refusal{CL_INVALID_OPERATION};
    cl_int status = CL_SUCCESS;
    auto invoke = [&](auto... values) {
      Unlock unlock;
      if constexpr (!std::is_invocable_v<decltype(function), decltype(values)...>)
        return function(values..., &status);
      else if constexpr (std::is_void_v<decltype(function(values...))>)
        return function(values...), CL_SUCCESS;
      else if constexpr (std::is_same_v<decltype(function(values...)), cl_int>)
        return status = function(values...);
      else
        return function(values...);
    };
    auto result = std::apply(invoke, inner);
    conclude(status);
    return result;
  }
};

/// An entry point that returns a status.
template <auto Function> cl_int enter(Purpose purpose, auto&& body) {
  CallOf<Function> call(purpose);
  return call.guard([&] { body(call); });
}

/// An entry point that returns what `body` does, and gives its status through `statusOut`.
template <auto Function> auto enter(Purpose purpose, cl_int* statusOut, auto&& body) {
  decltype(body(std::declval<CallOf<Function>&>())) result = nullptr;
  cl_int status = enter<Function>(purpose, [&](CallOf<Function>& call) { result = body(call); });
  if (statusOut != nullptr)
    *statusOut = status;
  return result;
}

/// The driver of the first platform that was watched, for calls that have no valid handle.
void setDefaultDriver(const Driver& driver);

} // namespace clarify::watch

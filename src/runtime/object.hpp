#pragma once

#include <atomic>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace clarify::runtime {

struct HandleSlot;

enum class ObjectKind : std::uint8_t { Context, Queue, Buffer, Image, Sampler, Program, Kernel, Event };

/// What the application can hold a handle to. It lives while the application or another object refers to it.
class Object {
public:
  Object(const Object&) = delete;

  ObjectKind kind() const { return kind_; }
  /// The address that the application knows it by. Null until it is published.
  HandleSlot* slot() const { return slot_; }

  void retain() { references_.fetch_add(1, std::memory_order_relaxed); }
  void release() {
    if (references_.fetch_sub(1, std::memory_order_acq_rel) == 1)
      delete this;
  }

protected:
  explicit Object(ObjectKind kind) : kind_(kind) {}
  virtual ~Object();

private:
  friend class HandleTable;

  std::atomic<std::uint32_t> references_ = 1;
  ObjectKind kind_;
  HandleSlot* slot_ = nullptr;
};

/// A counted reference to an Object, or null.
template <class T> class Ref {
public:
  Ref() = default;
  explicit Ref(T& object) : object_(&object) { object.retain(); }
  Ref(const Ref& other) : object_(other.object_) {
    if (object_)
      object_->retain();
  }
  Ref(Ref&& other) noexcept : object_(other.leak()) {}
  template <class Derived>
    requires std::is_base_of_v<T, Derived>
  Ref(Ref<Derived> other) : object_(other.leak()) {}
  ~Ref() {
    if (object_)
      object_->release();
  }
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }

  /// Takes over a reference that is already counted.
  static Ref adopt(T* object) {
    Ref result;
    result.object_ = object;
    return result;
  }
  /// Gives up the reference without releasing it.
  T* leak() { return std::exchange(object_, nullptr); }
  template <class Derived> Ref<Derived> downcast() && { return Ref<Derived>::adopt(static_cast<Derived*>(leak())); }

  T* get() const { return object_; }
  T* operator->() const { return object_; }
  T& operator*() const { return *object_; }
  explicit operator bool() const { return object_ != nullptr; }

private:
  T* object_ = nullptr;
};

template <class T, class... Arguments> Ref<T> makeRef(Arguments&&... arguments) {
  return Ref<T>::adopt(new T(std::forward<Arguments>(arguments)...));
}

} // namespace clarify::runtime

#pragma once

#include <pthread.h>

#include <memory>

namespace clarify::runtime {

/// This thread's own `T`, destroyed when the thread ends. Throws std::bad_alloc.
///
/// A `thread_local` would be destroyed before the main thread's exit handlers make their last OpenCL calls.
template <class T> T& perThread() {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    if (pthread_key_create(&created, [](void* value) { delete static_cast<T*>(value); }) != 0)
      throw std::bad_alloc();
    return created;
  }();
  if (void* existing = pthread_getspecific(key))
    return *static_cast<T*>(existing);
  auto value = std::make_unique<T>();
  if (pthread_setspecific(key, value.get()) != 0)
    throw std::bad_alloc();
  return *value.release();
}

} // namespace clarify::runtime

#pragma once

#include <pthread.h>

#include <cstddef>
#include <span>

namespace clarify {

/// Empty if the system does not tell. Slow on the main thread, where it reads a file.
inline std::span<std::byte> findThreadStack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0)
    return {};
  void* lowest = nullptr;
  std::size_t sizeBytes = 0;
  pthread_attr_getstack(&attributes, &lowest, &sizeBytes);
  pthread_attr_destroy(&attributes);
  return {static_cast<std::byte*>(lowest), sizeBytes};
}

} // namespace clarify

#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <string>
#include <system_error>

namespace clarify {

/// Maps the start of a file as a `T` that processes share, and closes it. `file` is what opening `path` has just
/// returned. Throws std::system_error.
template <class T> std::shared_ptr<T> mapSharedFile(int file, const std::string& path) {
  // Space is claimed now: a store to a hole on a full disk would kill the program with SIGBUS.
  int error = file < 0 ? errno : posix_fallocate(file, 0, sizeof(T));
  void* memory = error == 0 ? mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  error = error != 0 ? error : errno;
  close(file);
  if (memory == MAP_FAILED)
    throw std::system_error(error, std::generic_category(), "cannot write " + path);
  return {static_cast<T*>(memory), [](T* mapped) { munmap(mapped, sizeof(T)); }};
}

} // namespace clarify

#include "runtime/thread.hpp"

#include "support/thread_stack.hpp"

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <initializer_list>

namespace clarify::runtime {
namespace {

constexpr std::size_t threadStackBytes = 16 << 20;
constexpr std::size_t kernelStackBytes = 4 << 20;

} // namespace

bool startThread(const char* name, void (*body)()) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, threadStackBytes);

  sigset_t blocked;
  sigfillset(&blocked);
  for (int synchronous : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF})
    sigdelset(&blocked, synchronous);
  pthread_attr_setsigmask_np(&attributes, &blocked);

  // The calling thread may be pinned to one core, which the new one would inherit.
  cpu_set_t cores;
  if (sched_getaffinity(getpid(), sizeof cores, &cores) == 0)
    pthread_attr_setaffinity_np(&attributes, sizeof cores, &cores);

  auto enter = [](void* function) -> void* {
    reinterpret_cast<void (*)()>(function)();
    return nullptr;
  };
  pthread_t thread{};
  bool started = pthread_create(&thread, &attributes, enter, reinterpret_cast<void*>(body)) == 0;
  pthread_attr_destroy(&attributes);
  if (started) {
    pthread_setname_np(thread, name);
    pthread_detach(thread);
  }
  return started;
}

bool hasStackForKernels() {
  thread_local const std::span<std::byte> stack = findThreadStack();
  // On a coroutine's stack, whose size is unknown, the frame lies outside the thread's.
  std::size_t left =
      reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - reinterpret_cast<std::uintptr_t>(stack.data());
  return left >= kernelStackBytes && left <= stack.size();
}

} // namespace clarify::runtime

#include "watch/lock.hpp"

#include <pthread.h>

namespace clarify::watch {
namespace {

pthread_mutex_t mutex = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
thread_local bool held = false;

} // namespace

bool Lock::heldByThisThread() { return held; }

void Lock::acquire() {
  [[maybe_unused]] static const int registered = pthread_atfork(acquire, release, release);
  held = true;
  pthread_mutex_lock(&mutex);
}

void Lock::release() {
  pthread_mutex_unlock(&mutex);
  held = false;
}

} // namespace clarify::watch

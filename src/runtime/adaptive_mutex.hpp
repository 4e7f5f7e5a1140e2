#pragma once

#include <pthread.h>

#include <mutex>

namespace clarify::runtime {

/// A mutex for very short sections: it spins a little before it sleeps.
class AdaptiveMutex {
public:
  void lock() { pthread_mutex_lock(&mutex_); }
  void unlock() { pthread_mutex_unlock(&mutex_); }

private:
  pthread_mutex_t mutex_ = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
};

} // namespace clarify::runtime

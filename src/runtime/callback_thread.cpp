#include "runtime/callback_thread.hpp"

#include "runtime/thread.hpp"

#include <pthread.h>

#include <condition_variable>
#include <cstdlib>
#include <mutex>

namespace clarify::runtime {
namespace {

/// A callback may be waiting for something that an exiting process will never do.
constexpr std::chrono::seconds patienceAtExit{1};

class CallbackThread {
public:
  static CallbackThread& instance() {
    static CallbackThread thread;
    return thread;
  }

  bool start() {
    std::lock_guard lock(mutex_);
    started_ = started_ || startThread("clarify-events", [] { instance().serve(); });
    return started_;
  }

  void post(std::list<Callback>& due) {
    start();
    std::lock_guard lock(mutex_);
    pending_.splice(pending_.end(), due);
    changed_.notify_all();
  }

private:
  CallbackThread() {
    pthread_atfork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
                   [] { instance().resetInChild(); });
    std::atexit([] { instance().drain(); });
  }

  void resetInChild() {
    started_ = busy_ = false;
    new (&changed_) std::condition_variable;
    mutex_.unlock();
  }

  void drain() {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, patienceAtExit, [&] { return !started_ || (pending_.empty() && !busy_); });
  }

  [[noreturn]] void serve() {
    for (std::unique_lock lock(mutex_);;) {
      changed_.wait(lock, [&] { return !pending_.empty(); });
      std::list<Callback> batch;
      batch.swap(pending_);
      busy_ = true;
      lock.unlock();
      for (; !batch.empty(); batch.pop_front())
        batch.front().call();
      lock.lock();
      busy_ = false;
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Callback> pending_;
  bool started_ = false;
  bool busy_ = false;
};

} // namespace

void startCallbackThread() {
  if (!CallbackThread::instance().start())
    throw std::bad_alloc();
}

void postCallbacks(std::list<Callback>& due) noexcept {
  if (!due.empty())
    CallbackThread::instance().post(due);
}

} // namespace clarify::runtime

// Threads run two kinds of work: tasks, each on one thread, and jobs, which any number of threads may join.
//
// The application's threads take part while they wait. Workers are woken only while fewer threads are awake than there
// are cores, and an idle one spins briefly, because waking it costs more than a small launch does.
#include "runtime/worker_pool.hpp"

#include "runtime/adaptive_mutex.hpp"
#include "runtime/float_environment.hpp"
#include "runtime/futex.hpp"
#include "runtime/machine.hpp"
#include "runtime/task.hpp"
#include "runtime/thread.hpp"
#include "support/clock.hpp"

#include <semaphore.h>

#include <new>
#include <utility>

namespace clarify::runtime {
namespace {

constexpr std::uint64_t spinNanoseconds = 100'000;
/// How long a spinning worker leaves a new task to the thread that submitted it, which often waits for it next.
constexpr std::uint64_t graceNanoseconds = 3'000;
constexpr std::size_t cacheLineBytes = 64;

using Lock = std::unique_lock<AdaptiveMutex>;

/// The ticket of the task that this thread is running, which its jobs inherit.
thread_local Ticket currentTicket;

struct Job {
  static constexpr int ownerSleeps = 1 << 30;

  const std::function<void()>& body;
  Ticket ticket;
  unsigned freeSeats = 0;
  Job* next = nullptr;
  std::atomic<int> helpers = 0;
};

template <class Condition> bool spinUntil(std::uint64_t nanoseconds, Condition condition) {
  for (std::uint64_t deadline = nowNanoseconds() + nanoseconds; !condition();) {
    if (nowNanoseconds() > deadline)
      return false;
#ifdef __x86_64__
    _mm_pause();
#endif
  }
  return true;
}

/// Only the holder of the pool's lock writes a counter, so it needs no atomic addition.
void bump(std::atomic<std::uint64_t>& counter) {
  counter.store(counter.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

class Pool {
public:
  static Pool& instance() {
    static Pool pool;
    return pool;
  }

  void start() {
    if (threads_.load(std::memory_order_relaxed) != 0)
      return;
    Lock lock(mutex_);
    if (threads_ == 0 && !wakeWorker())
      throw std::bad_alloc();
  }

  void submit(Task& task, Runner runner) {
    Lock lock(mutex_);
    task.nextReady = nullptr;
    *readyEnd_ = &task;
    readyEnd_ = &task.nextReady;
    bump(tasksSubmitted_);
    if (runner == Runner::Worker)
      recruitForTasks();
  }

  void share(const std::function<void()>& body) {
    Job job{.body = body, .ticket = currentTicket, .freeSeats = cores_ - 1};
    Lock lock(mutex_);
    job.next = jobs_;
    jobs_ = &job;
    bump(jobsPosted_);
    recruitFor(job);
    lock.unlock();
    body();
    lock.lock();
    close(job);
    lock.unlock();

    if (spinUntil(spinNanoseconds, [&] { return job.helpers == 0; }))
      return;
    for (int state = job.helpers |= Job::ownerSleeps; state != Job::ownerSleeps; state = job.helpers)
      sleepWhileEqual(job.helpers, state);
  }

  void help(const std::atomic<int>& status, const Ticket& goal) {
    bool mayRun = hasStackForKernels();
    Lock lock(mutex_);
    ++awake_;
    while (mayRun && status > 0) {
      if (Task* task = takeTask(&goal))
        runTasks(task, &goal, lock);
      else if (awake_ > cores_)
        break;
      else if (Job* job = findJob(&goal))
        join(*job, lock);
      else if (!spinAsWaiter(status, lock))
        break;
    }
    --awake_;
    recruitForTasks();
    if (jobs_)
      recruitFor(*jobs_);
  }

private:
  Pool() {
    sem_init(&wakeUps_, 0, 0);
    pthread_atfork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
                   [] { instance().resetInChild(); });
  }

  /// The child of a fork has none of our threads. The queues submit their tasks again.
  void resetInChild() {
    threads_ = asleep_ = awake_ = seeking_ = 0;
    ready_ = nullptr;
    readyEnd_ = &ready_;
    jobs_ = nullptr;
    tasksTaken_ = tasksSubmitted_.load();
    sem_init(&wakeUps_, 0, 0);
    mutex_.unlock();
  }

  bool wakeWorker() {
    if (asleep_ > 0) {
      --asleep_;
      sem_post(&wakeUps_);
    } else if (threads_ < cores_ && startThread("clarify-worker", [] { instance().work(); })) {
      ++threads_;
    } else {
      return false;
    }
    ++awake_;
    ++seeking_;
    return true;
  }

  void recruitForTasks() {
    if (ready_ && seeking_ == 0 && awake_ < cores_)
      wakeWorker();
  }

  /// Each thread that joins recruits in turn, so the system calls are spread over the threads.
  void recruitFor(const Job& job) {
    for (int i = 0; i < 2 && seeking_ < job.freeSeats && awake_ < cores_; ++i)
      wakeWorker();
  }

  /// A null `goal` is a worker's, who takes anything.
  Task* takeTask(const Ticket* goal) {
    for (Task** link = &ready_; Task* task = *link; link = &task->nextReady) {
      if (goal && !goal->covers(task->ticket))
        continue;
      *link = task->nextReady;
      if (!*link)
        readyEnd_ = link;
      bump(tasksTaken_);
      return task;
    }
    return nullptr;
  }

  Job* findJob(const Ticket* goal) const {
    Job* job = jobs_;
    while (job && goal && !goal->covers(job->ticket))
      job = job->next;
    return job;
  }

  void close(Job& job) {
    for (Job** link = &jobs_; *link; link = &(*link)->next) {
      if (*link == &job) {
        *link = job.next;
        return;
      }
    }
  }

  void runTasks(Task* task, const Ticket* goal, Lock& lock) {
    recruitForTasks();
    lock.unlock();
    DefaultFloatEnvironment environment;
    do {
      currentTicket = task->ticket;
      task = task->run();
    } while (task && (goal ? goal->covers(task->ticket) : tasksTaken_ == tasksSubmitted_));
    currentTicket = {};
    if (task)
      submit(*task, Runner::Caller);
    lock.lock();
  }

  void join(Job& job, Lock& lock) {
    ++job.helpers;
    if (--job.freeSeats == 0)
      close(job);
    recruitFor(job);
    recruitForTasks();
    lock.unlock();
    {
      DefaultFloatEnvironment environment;
      job.body();
    }
    lock.lock();
    // A body returns when nothing is left to share out.
    close(job);
    if (std::atomic<int>* helpers = &job.helpers; --*helpers == Job::ownerSleeps)
      wakeSleepers(helpers);
  }

  /// False if nothing happened.
  bool spinAsWaiter(const std::atomic<int>& status, Lock& lock) {
    if (cores_ == 1)
      return false;
    recruitForTasks();
    std::uint64_t news = jobsPosted_ + tasksSubmitted_;
    lock.unlock();
    bool happened = spinUntil(spinNanoseconds, [&] { return status <= 0 || jobsPosted_ + tasksSubmitted_ != news; });
    lock.lock();
    return happened;
  }

  /// False if nothing happened. The task counters are read only once per grace period, to leave their cache line with
  /// the thread that submits.
  bool spinAsWorker(Lock& lock) {
    // One core is left to the application.
    if (seeking_ >= cores_)
      return false;
    std::uint64_t jobs = jobsPosted_;
    std::uint64_t submitted = tasksSubmitted_;
    lock.unlock();
    bool found = false;
    for (std::uint64_t quiet = 0; !found && quiet < spinNanoseconds;) {
      found = spinUntil(graceNanoseconds, [&] { return jobsPosted_ != jobs; }) || tasksTaken_ < submitted;
      std::uint64_t before = std::exchange(submitted, tasksSubmitted_);
      quiet = submitted == before ? quiet + graceNanoseconds : 0;
    }
    lock.lock();
    return found || ready_ || jobs_;
  }

  void sleep(Lock& lock) {
    --seeking_;
    --awake_;
    ++asleep_;
    lock.unlock();
    while (sem_wait(&wakeUps_) != 0) {
    }
    lock.lock();
  }

  [[noreturn]] void work() {
    for (Lock lock(mutex_);;) {
      if (awake_ > cores_) {
        sleep(lock);
      } else if (jobs_ || ready_) {
        --seeking_;
        if (jobs_)
          join(*jobs_, lock);
        else
          runTasks(takeTask(nullptr), nullptr, lock);
        ++seeking_;
      } else if (!spinAsWorker(lock)) {
        sleep(lock);
      }
    }
  }

  const unsigned cores_ = workerCount();
  std::atomic<unsigned> threads_ = 0;
  alignas(cacheLineBytes) std::atomic<std::uint64_t> jobsPosted_ = 0;
  alignas(cacheLineBytes) std::atomic<std::uint64_t> tasksSubmitted_ = 0;
  std::atomic<std::uint64_t> tasksTaken_ = 0;

  alignas(cacheLineBytes) AdaptiveMutex mutex_;
  Task* ready_ = nullptr;
  Task** readyEnd_ = &ready_;
  Job* jobs_ = nullptr;
  unsigned awake_ = 0;   ///< Workers that are not asleep, and the application's threads that are helping.
  unsigned seeking_ = 0; ///< Workers that are awake with nothing to do.
  unsigned asleep_ = 0;
  sem_t wakeUps_{};
};

} // namespace

unsigned workerCount() {
  static const unsigned count = usableCores();
  return count;
}

void runOnWorkers(const std::function<void()>& job) {
  if (workerCount() == 1)
    job();
  else
    Pool::instance().share(job);
}

void startWorkers() { Pool::instance().start(); }

void submit(Task& task, Runner runner) { Pool::instance().submit(task, runner); }

void helpWhilePositive(const std::atomic<int>& status, Ticket goal) { Pool::instance().help(status, goal); }

} // namespace clarify::runtime

#pragma once

#include <atomic>
#include <cstdint>

/// The worker pool as the command queues see it.
namespace clarify::runtime {

/// A place in a queue. A thread that waits for one works only on that queue, and only up to that place, so that
/// nothing which it did not ask for can hold it up.
struct Ticket {
  const void* queue = nullptr;
  std::uint64_t position = 0;

  bool covers(const Ticket& other) const { return queue == other.queue && other.position <= position; }
};

/// Work that is ready to run.
class Task {
public:
  /// May give a task that has become ready, which the same thread then runs without a trip through the pool.
  virtual Task* run() noexcept = 0;

  Ticket ticket;
  Task* nextReady = nullptr;

protected:
  ~Task() = default;
};

/// Makes sure that there is a worker. Throws std::bad_alloc if no thread can be started.
void startWorkers();

enum class Runner : std::uint8_t {
  Worker,
  Caller, ///< The caller is about to call `helpWhilePositive`, so nobody need be woken.
};

void submit(Task& task, Runner runner = Runner::Worker);

/// Works towards `goal` on this thread. Returns when `status` is no longer positive, or when the thread had better
/// sleep and leave the rest to the workers.
void helpWhilePositive(const std::atomic<int>& status, Ticket goal);

} // namespace clarify::runtime

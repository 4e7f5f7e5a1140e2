#include "watch/idleness.hpp"

#include "watch/lock.hpp"

#include <algorithm>
#include <utility>

namespace clarify::watch::idleness {
namespace {

using namespace std::chrono_literals;

/// Only a dependency that we do not know of should take this long, so after one such wait there is no other.
constexpr auto patience = 10s;

[[clang::no_destroy]] std::vector<std::weak_ptr<Queue>> busyQueues;
/// The commands of released queues that could not be waited for.
[[clang::no_destroy]] Clock orphans;
bool mayWait = true;
int pendingCallbacks = 0;

bool isBusy(const Queue& queue) { return queue.commandsDone != queue.commands && !queue.order.everything().finished(); }

/// clFinish would also wait for commands that other threads add meanwhile, and could not be given up.
bool awaitMarker(const cl_icd_dispatch& table, cl_command_queue queue) {
  cl_event marker = nullptr;
  if (table.clEnqueueMarkerWithWaitList == nullptr ||
      table.clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marker) != CL_SUCCESS)
    return false;
  table.clFlush(queue);
  cl_int status = CL_QUEUED;
  for (auto start = std::chrono::steady_clock::now();;) {
    cl_int error = table.clGetEventInfo(marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    auto waited = std::chrono::steady_clock::now() - start;
    if (error != CL_SUCCESS || status <= CL_COMPLETE || waited > patience)
      break;
    std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 16, 1ms));
  }
  table.clReleaseEvent(marker);
  return status == CL_COMPLETE;
}

void waitFor(Queue& queue) {
  if (!isBusy(queue) || !mayWait || pendingCallbacks != 0 || queue.order.everything().unsetUserEvent())
    return;
  const cl_icd_dispatch& table = queue.driver->table();
  auto* inner = static_cast<cl_command_queue>(queue.inner);
  std::uint64_t commands = queue.commands;
  bool done = false;
  {
    Unlock unlock;
    done = awaitMarker(table, inner);
  }
  mayWait = mayWait && done;
  if (done)
    queue.commandsDone = std::max(queue.commandsDone, commands);
}

} // namespace

void onEnqueued(const std::shared_ptr<Queue>& queue) {
  ++queue->commands;
  if (!std::exchange(queue->isListedAsBusy, true))
    busyQueues.push_back(queue);
}

void onLastRelease(Queue& queue) {
  waitFor(queue);
  if (isBusy(queue))
    orphans.add(queue.order.everything());
  queue.isListedAsBusy = false;
  std::erase_if(busyQueues, [&](const std::weak_ptr<Queue>& listed) { return listed.lock().get() == &queue; });
}

void neverWait() { mayWait = false; }

void countPendingCallbacks(int change) { pendingCallbacks += change; }

bool isIdle() {
  std::erase_if(busyQueues, [](const std::weak_ptr<Queue>& listed) {
    std::shared_ptr<Queue> queue = listed.lock();
    return !queue || !(queue->isListedAsBusy = isBusy(*queue));
  });
  return busyQueues.empty() && orphans.finished();
}

void waitUntilIdle() {
  // Another thread may change the list meanwhile. One that releases a queue waits for its commands first.
  for (const std::weak_ptr<Queue>& listed : std::vector(busyQueues))
    if (std::shared_ptr<Queue> queue = listed.lock(); queue && queue->handle->references != 0)
      waitFor(*queue);
}

} // namespace clarify::watch::idleness

#include "api/fixture.hpp"

#include <rapidcheck.h>

#include <future>
#include <thread>

namespace clarify::test {
namespace {

using namespace std::chrono_literals;
using Queues = ApiTest;

constexpr cl_command_queue_properties outOfOrder = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

Event fill(cl_command_queue queue, cl_mem buffer, int value, const std::vector<cl_event>& waits = {}) {
  cl_event event = nullptr;
  check(clEnqueueFillBuffer(queue, buffer, &value, sizeof value, 0, sizeof value, waits.size(),
                            waits.empty() ? nullptr : waits.data(), &event),
        "clEnqueueFillBuffer");
  return event;
}

cl_int wait(cl_event event) { return clWaitForEvents(1, &event); }

cl_ulong timeOf(cl_event event, cl_profiling_info name) { return info<cl_ulong>(clGetEventProfilingInfo, event, name); }

TEST_F(Queues, CommandsRunWithNoFlushAndNoWait) {
  auto buffer = device.allocate<int>(1);
  Event event = fill(device.queue(), buffer, 7);
  while (statusOf(event) > CL_COMPLETE)
    std::this_thread::sleep_for(1ms);
  EXPECT_EQ(statusOf(event), CL_COMPLETE);
}

TEST_F(Queues, OutOfOrderQueuePassesAHeldCommandButNotABarrier) {
  Device unordered(outOfOrder);
  auto buffer = unordered.allocate<int>(1);
  Event gate = clCreateUserEvent(unordered.context(), nullptr);
  Event held = fill(unordered.queue(), buffer, 1, {gate});
  EXPECT_EQ(wait(fill(unordered.queue(), buffer, 2)), CL_SUCCESS);
  clEnqueueBarrierWithWaitList(unordered.queue(), 0, nullptr, nullptr);
  Event last = fill(unordered.queue(), buffer, 3);
  EXPECT_EQ(statusOf(held), CL_QUEUED);
  EXPECT_EQ(statusOf(last), CL_QUEUED);
  clSetUserEventStatus(gate, CL_COMPLETE);
  unordered.finish();
  EXPECT_EQ(unordered.read(buffer)[0], 3);
}

/// Random commands on an in-order and an out-of-order queue. Each must start after all that it follows have ended.
TEST_F(Queues, EveryRuleOfOrderHolds) {
  Queue queues[] = {
      clCreateCommandQueue(device.context(), device.id(), CL_QUEUE_PROFILING_ENABLE, nullptr),
      clCreateCommandQueue(device.context(), device.id(), CL_QUEUE_PROFILING_ENABLE | outOfOrder, nullptr)};
  EXPECT_TRUE(rc::check([&](const std::vector<std::tuple<bool, std::uint8_t, std::uint8_t>>& steps) {
    Event gate = userEvent();
    std::vector<Event> events;
    std::vector<std::pair<cl_event, cl_event>> rules;
    std::vector<cl_event> enqueued[2];
    std::vector<cl_event> barriers[2];
    for (auto [queue, kind, choice] : steps) {
      std::vector<cl_event> waits;
      if (choice % 2 == 1 && !events.empty())
        waits.push_back(events[choice % events.size()]);
      std::vector<cl_event> earlier = barriers[queue];
      earlier.insert(earlier.end(), waits.begin(), waits.end());
      if (choice % 8 == 2)
        waits.push_back(gate);

      cl_event event = nullptr;
      if (kind % 4 < 2) {
        auto enqueue = kind % 4 == 0 ? clEnqueueMarkerWithWaitList : clEnqueueBarrierWithWaitList;
        check(enqueue(queues[queue], waits.size(), waits.empty() ? nullptr : waits.data(), &event),
              "marker or barrier");
        events.emplace_back(event);
        if (waits.empty())
          earlier = enqueued[queue];
      } else {
        event = events.emplace_back(fill(queues[queue], device.allocate<int>(1), 0, waits));
      }
      for (cl_event before : earlier)
        rules.emplace_back(before, event);
      enqueued[queue].push_back(event);
      if (!queue || kind % 4 == 1)
        barriers[queue].push_back(event);
    }
    clSetUserEventStatus(gate, CL_COMPLETE);
    clFinish(queues[1]);
    clFinish(queues[0]);
    for (auto [before, after] : rules)
      RC_ASSERT(timeOf(before, CL_PROFILING_COMMAND_END) <= timeOf(after, CL_PROFILING_COMMAND_START));
  }));
}

TEST_F(Queues, FailedUserEventEndsItsDependentsAndSparesTheQueue) {
  auto buffer = device.upload<int>({1});
  Event gate = userEvent();
  Event first = fill(device.queue(), buffer, 2, {gate});
  Event second = fill(device.queue(), buffer, 3, {first});
  EXPECT_EQ(clSetUserEventStatus(gate, -100), CL_SUCCESS);
  EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
  EXPECT_EQ(wait(second), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  int value = 0;
  cl_event failed = second;
  EXPECT_EQ(clEnqueueReadBuffer(device.queue(), buffer, CL_TRUE, 0, sizeof value, &value, 1, &failed, nullptr),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(device.read(buffer)[0], 1);
}

TEST_F(Queues, LongChainBehindAUserEventNeedsNoDeepStack) {
  auto buffer = device.allocate<int>(1);
  Event gate = userEvent();
  Event last = fill(device.queue(), buffer, 0, {gate});
  for (int i = 1; i <= 100'000; ++i)
    last = fill(device.queue(), buffer, i, {last});
  clSetUserEventStatus(gate, CL_COMPLETE);
  EXPECT_EQ(device.read(buffer)[0], 100'000);
}

TEST_F(Queues, CallbackThatWaitsForTheApplicationHoldsUpNoCommand) {
  struct Shared {
    std::mutex mutex;
    std::promise<cl_int> status;
  };
  auto shared = std::make_shared<Shared>();
  auto buffer = device.allocate<int>(1);
  Event gate = userEvent();
  std::unique_lock lock(shared->mutex);
  auto callback = [](cl_event, cl_int status, void* data) {
    std::unique_ptr<std::shared_ptr<Shared>> owner(static_cast<std::shared_ptr<Shared>*>(data));
    std::lock_guard inner((*owner)->mutex);
    (*owner)->status.set_value(status);
  };
  clSetEventCallback(fill(device.queue(), buffer, 5, {gate}), CL_COMPLETE, callback, new auto(shared));
  clSetUserEventStatus(gate, CL_COMPLETE);
  EXPECT_EQ(device.read(buffer)[0], 5);
  lock.unlock();
  EXPECT_EQ(shared->status.get_future().get(), CL_COMPLETE);
}

TEST_F(Queues, TimesExistOnlyForCompleteCommandsOfAProfilingQueue) {
  Device timed(CL_QUEUE_PROFILING_ENABLE);
  Event gate = clCreateUserEvent(timed.context(), nullptr);
  Event event = fill(timed.queue(), timed.allocate<int>(1), 0, {gate});
  Event untimed = fill(device.queue(), device.allocate<int>(1), 0);
  wait(untimed);
  cl_ulong opened = 0;
  for (cl_event other : {event.get(), gate.get(), untimed.get()})
    EXPECT_EQ(clGetEventProfilingInfo(other, CL_PROFILING_COMMAND_END, sizeof opened, &opened, nullptr),
              CL_PROFILING_INFO_NOT_AVAILABLE);
  clGetHostTimer(timed.id(), &opened);
  clSetUserEventStatus(gate, CL_COMPLETE);
  wait(event);
  std::vector times{timeOf(event, CL_PROFILING_COMMAND_QUEUED), opened, timeOf(event, CL_PROFILING_COMMAND_SUBMIT),
                    timeOf(event, CL_PROFILING_COMMAND_START), timeOf(event, CL_PROFILING_COMMAND_END)};
  EXPECT_TRUE(times[0] > 0 && std::ranges::is_sorted(times));
}

TEST_F(Queues, EightThreadsShareAQueueAndAProgram) {
  constexpr int rounds = 300;
  Program program = device.build("kernel void add(global int* p, int n) { p[get_global_id(0)] += n; }");
  std::vector<std::future<std::vector<int>>> results(8);
  for (int thread = 0; thread < 8; ++thread) {
    results[thread] = std::async(std::launch::async, [&, thread] {
      Kernel kernel = program.kernel("add");
      auto buffer = device.upload(std::vector<int>(4096));
      for (int i = 0; i < rounds; ++i) {
        device.launch(kernel, {.global = {4096}, .local = {64}}, buffer, thread);
        if (i % 7 == thread)
          device.finish();
      }
      return device.read(buffer);
    });
  }
  for (int thread = 0; thread < 8; ++thread)
    EXPECT_THAT(results[thread].get(), testing::Each(thread * rounds));
}

} // namespace
} // namespace clarify::test

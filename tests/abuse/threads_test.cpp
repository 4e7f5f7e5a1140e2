// Eight threads use the API at once. The `tsan` preset runs this under ThreadSanitizer.

#include "support/device.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <thread>

namespace clarify::test {
namespace {

constexpr std::size_t elements = 4096;
constexpr std::size_t bytes = elements * sizeof(int);
constexpr int rounds = 30;
constexpr const char* source = "kernel void add(global int* p, int step) { p[get_global_id(0)] += step; }";

void onEightThreads(auto&& body) {
  std::vector<std::jthread> threads(8);
  for (int number = 0; std::jthread& thread : threads)
    thread = std::jthread(body, number++);
}

TEST(Threads, BuildAndLaunchInContextsOfTheirOwn) {
  onEightThreads([](int number) {
    Device device;
    Buffer<int> values = device.upload(std::vector(elements, number));
    device.launch(device.build(source, number % 2 == 0 ? "" : "-DODD").kernel("add"), {.global = {elements}}, values,
                  1);
    EXPECT_EQ(device.read(values), std::vector(elements, number + 1));
  });
}

TEST(Threads, ShareAQueueForEveryKindOfCommand) {
  Device device;
  Program program = device.build(source);
  onEightThreads([&](int number) {
    Kernel add = program.kernel("add");
    for (int round = 0; round < rounds; ++round) {
      std::vector<int> host(elements, round);
      Memory lent = clCreateBuffer(device.context(), CL_MEM_USE_HOST_PTR, bytes, host.data(), nullptr);
      Buffer<int> other = device.allocate<int>(elements);
      device.launch(add, {.global = {elements}}, lent, number);
      check(clEnqueueCopyBuffer(device.queue(), lent, other, 0, 0, bytes, 0, nullptr, nullptr), "copy");
      auto* view = static_cast<int*>(
          clEnqueueMapBuffer(device.queue(), other, CL_TRUE, CL_MAP_READ, 0, bytes, 0, nullptr, nullptr, nullptr));
      EXPECT_EQ(std::count(view, view + elements, round + number), elements);
      check(clEnqueueUnmapMemObject(device.queue(), other, view, 0, nullptr, nullptr), "unmap");
      device.finish();
    }
  });
}

TEST(Threads, ChainEventsAndCallbacksOnAnOutOfOrderQueue) {
  Device device(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
  static std::atomic<int> callbacks;
  callbacks = 0;
  onEightThreads([&](int number) {
    Buffer<int> values = device.allocate<int>(elements);
    for (int round = 0; round < rounds; ++round) {
      Event gate = clCreateUserEvent(device.context(), nullptr);
      cl_event before = gate;
      cl_event filled = nullptr;
      check(clEnqueueFillBuffer(device.queue(), values, &number, sizeof number, 0, bytes, 1, &before, &filled), "fill");
      Event owner = filled;
      check(clSetEventCallback(filled, CL_COMPLETE, [](cl_event, cl_int, void*) { ++callbacks; }, nullptr), "callback");
      check(clSetUserEventStatus(gate, CL_COMPLETE), "set");
      std::vector<int> host(elements);
      check(clEnqueueReadBuffer(device.queue(), values, CL_TRUE, 0, bytes, host.data(), 1, &filled, nullptr), "read");
      EXPECT_EQ(host, std::vector(elements, number));
    }
  });
  while (callbacks != 8 * rounds)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

} // namespace
} // namespace clarify::test

// The compiler's library is not instrumented, so ThreadSanitizer does not see the guards of its static variables.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __tsan_default_suppressions() { return "called_from_lib:libclarify-compiler.so"; }

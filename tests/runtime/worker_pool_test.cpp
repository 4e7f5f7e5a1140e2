#include "runtime/worker_pool.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>

namespace clarify::runtime {
namespace {

TEST(WorkerPool, EveryCoreJoinsAJobAndIsWaitedFor) {
  for (int round = 0; round < 20; ++round) {
    std::atomic<unsigned> arrived = 0;
    std::atomic<unsigned> left = 0;
    std::thread::id owner = std::this_thread::get_id();
    runOnWorkers([&] {
      for (++arrived; arrived < workerCount();)
        std::this_thread::yield();
      if (std::this_thread::get_id() != owner)
        std::this_thread::sleep_for(std::chrono::microseconds(round * 20));
      ++left;
    });
    EXPECT_EQ(left, workerCount());
    // Some rounds find the workers spinning, and some asleep.
    std::this_thread::sleep_for(std::chrono::microseconds(round % 2 * 1000));
  }
}

TEST(WorkerPool, JobsOfManyThreadsDoEachPieceOnce) {
  std::vector<std::jthread> owners(6);
  for (std::jthread& owner : owners) {
    owner = std::jthread([] {
      for (int round = 0; round < 500; ++round) {
        std::vector<int> done(1000);
        std::atomic<std::size_t> next = 0;
        runOnWorkers([&] {
          for (std::size_t piece = 0; (piece = next++) < done.size();)
            ++done[piece];
        });
        ASSERT_EQ(done, std::vector<int>(1000, 1));
      }
    });
  }
}

} // namespace
} // namespace clarify::runtime

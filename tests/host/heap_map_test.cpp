#include "watch/host/heap_map.hpp"

#include <gtest/gtest.h>

#include <dlfcn.h>

namespace clarify::watch {
namespace {

/// The preloaded library, opened so that only the test's own calls reach it.
class PreloadedHeap : public testing::Test {
protected:
  enum class Caller : std::uint8_t { Program, Clarify };
  using enum Caller;

  std::uintptr_t allocate(Caller caller, std::size_t sizeBytes) {
    return reinterpret_cast<std::uintptr_t>(find<void*(std::size_t)>(caller, "malloc")(sizeBytes));
  }
  std::uintptr_t reallocate(Caller caller, std::uintptr_t start, std::size_t sizeBytes) {
    return reinterpret_cast<std::uintptr_t>(
        find<void*(void*, std::size_t)>(caller, "realloc")(reinterpret_cast<void*>(start), sizeBytes));
  }
  void release(Caller caller, std::uintptr_t start) {
    find<void(void*)>(caller, "free")(reinterpret_cast<void*>(start));
  }

  bool isRecordedLive(std::uintptr_t start) {
    return map.historyOf(start).start == start && map.historyOf(start).freedStart != start;
  }
  bool isRecordedFreed(std::uintptr_t start) { return map.historyOf(start).freedStart == start; }

  void* library = dlopen(CLARIFY_PRELOAD, RTLD_NOW | RTLD_LOCAL);
  HeapMap& map = *static_cast<HeapMap*>(dlsym(library, "clarifyHeapMap"));

private:
  template <class Function> Function* find(Caller caller, const char* name) {
    map.ownCodeBytes = caller == Clarify ? HeapMap::addressLimit : 0;
    return reinterpret_cast<Function*>(dlsym(library, name));
  }
};

TEST_F(PreloadedHeap, KnowsABlockUntilItIsFreed) {
  std::uintptr_t start = allocate(Program, 100);
  EXPECT_TRUE(map.holdsAtLeast(start, 100));
  EXPECT_FALSE(map.holdsAtLeast(start, 101));
  release(Program, start);
  EXPECT_FALSE(map.holdsAtLeast(start, 1));
  EXPECT_TRUE(isRecordedFreed(start));
}

TEST_F(PreloadedHeap, ForgetsABlockThatAnotherAllocatedAndClarifyFreed) {
  std::uintptr_t start = allocate(Program, 100);
  ASSERT_TRUE(isRecordedLive(start));
  release(Clarify, start);
  EXPECT_FALSE(isRecordedLive(start));
  EXPECT_FALSE(isRecordedFreed(start));
}

TEST_F(PreloadedHeap, ForgetsABlockThatAnotherAllocatedAndClarifyResized) {
  std::uintptr_t start = allocate(Program, 100);
  std::uintptr_t resized = reallocate(Clarify, start, 20);
  EXPECT_FALSE(isRecordedLive(start));
  release(Clarify, resized);
}

TEST_F(PreloadedHeap, RemembersAFreedBlockThatClarifyHasUsedSince) {
  std::uintptr_t start = allocate(Program, 100);
  release(Program, start);
  ASSERT_EQ(allocate(Clarify, 100), start);
  release(Clarify, start);
  EXPECT_TRUE(isRecordedFreed(start));
}

TEST_F(PreloadedHeap, FollowsABlockThatShrinksOrCannotGrow) {
  std::uintptr_t start = reallocate(Program, allocate(Program, 100), 20);
  EXPECT_EQ(reallocate(Program, start, SIZE_MAX / 2), 0U);
  EXPECT_TRUE(map.holdsAtLeast(start, 20));
  EXPECT_FALSE(map.holdsAtLeast(start, 21));
  release(Program, start);
}

TEST_F(PreloadedHeap, NamesTheLastOfTheFreedBlocksAroundAnAddress) {
  std::uintptr_t start = allocate(Program, 1000);
  std::uintptr_t inside = start + 512;
  // Older blocks, wherever the table puts them.
  for (std::uintptr_t former = start + 16; former <= inside; former += 16)
    map.historyOf(former) = {.start = former, .sizeBytes = 600, .freedStart = former, .freedAtCycle = 1};
  release(Program, start);
  EXPECT_EQ(map.lastFreedAround(inside).start, start);
  EXPECT_FALSE(map.lastFreedAround(1).wasFreedAround(1));
}

TEST_F(PreloadedHeap, BelievesNoRecordThatTwoThreadsHaveTorn) {
  std::uintptr_t start = allocate(Program, 100);
  map.historyOf(start).sizeBytes = 104;
  EXPECT_FALSE(map.holdsAtLeast(start, 104));
  release(Program, start);
  map.historyOf(start).freedStart = 0;
  EXPECT_FALSE(map.holdsAtLeast(start, 1));
}

} // namespace
} // namespace clarify::watch

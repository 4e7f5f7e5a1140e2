#include "runtime/cache_folder.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <thread>
#include <tuple>

namespace clarify::runtime {
namespace {

namespace fs = std::filesystem;

class Cache : public testing::Test {
protected:
  ~Cache() override { fs::remove_all(path); }

  std::vector<fs::path> files() const {
    std::vector<fs::path> result;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path))
      if (entry.is_regular_file())
        result.push_back(entry);
    return result;
  }

  fs::path path = fs::path(std::getenv("CLARIFY_CACHE_DIR")) / "under test";
};

TEST_F(Cache, StaysWithinItsBytesAndKeepsWhatIsInUse) {
  constexpr std::uint64_t limit = CacheFolder::shards * 3500;
  CacheFolder cache = *CacheFolder::open(path, {.bytes = limit});
  EXPECT_FALSE(cache.store("favourite", "value"));
  fs::path favourite = files()[0];
  std::ofstream(favourite.parent_path() / "notes.txt") << "the user's";
  for (int i = 0; i < 600; ++i) {
    // File times are coarser than this loop, so the others are aged by hand.
    if (i % 20 == 0)
      for (const fs::path& file : files())
        fs::last_write_time(file, fs::last_write_time(file) - std::chrono::seconds(1));
    ASSERT_EQ(cache.load("favourite"), "value");
    EXPECT_FALSE(cache.store(std::to_string(i), std::string(1000, 'x')));
  }
  std::uint64_t bytes = 0;
  for (const fs::path& file : files())
    bytes += fs::file_size(file);
  EXPECT_LE(bytes, limit);
  EXPECT_GT(bytes, limit / 2);
  EXPECT_TRUE(fs::exists(favourite.parent_path() / "notes.txt"));
}

TEST_F(Cache, StaysWithinItsCount) {
  CacheFolder cache = *CacheFolder::open(path, {.entries = CacheFolder::shards});
  for (int i = 0; i < 300; ++i)
    EXPECT_FALSE(cache.store(std::to_string(i), ""));
  EXPECT_LE(files().size(), CacheFolder::shards);
}

TEST_F(Cache, EntryUnderAnotherKeysNameIsAMiss) {
  CacheFolder cache = *CacheFolder::open(path, {});
  EXPECT_FALSE(cache.store("a", "1"));
  fs::path first = files()[0];
  EXPECT_FALSE(cache.store("b", "2"));
  fs::rename(files()[0] == first ? files()[1] : files()[0], first);
  EXPECT_EQ(cache.load("a"), std::nullopt);
}

TEST_F(Cache, FolderThatOthersCanWriteToIsNotUsed) {
  fs::create_directory(path);
  fs::permissions(path, fs::perms::all);
  EXPECT_FALSE(CacheFolder::open(path, {}));
}

TEST_F(Cache, ConcurrentWritersLeaveOneWholeEntry) {
  std::vector<std::jthread> writers;
  for (char letter : {'a', 'b', 'c', 'd'}) {
    writers.emplace_back([this, letter] {
      CacheFolder cache = *CacheFolder::open(path, {});
      for (int i = 0; i < 30; ++i) {
        std::ignore = cache.store("key", std::string(1000 * letter, letter));
        std::string value = cache.load("key").value_or("missing");
        EXPECT_TRUE(value == std::string(1000 * value[0], value[0]));
      }
    });
  }
  writers.clear();
  EXPECT_EQ(files().size(), 1U);
}

} // namespace
} // namespace clarify::runtime

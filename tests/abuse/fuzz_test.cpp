// Gives each of our parsers damaged copies of good input. The seed is GoogleTest's: fixed, unless --gtest_shuffle or
// --gtest_random_seed is given.

#include "compiler/kernel_code.hpp"
#include "report/check_names.hpp"
#include "report/journal.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/launch/code_archive.hpp"
#include "runtime/printf_format.hpp"
#include "runtime/program_binary.hpp"
#include "support/device.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <random>

namespace clarify {
namespace {

namespace fs = std::filesystem;

class Fuzz : public testing::Test {
protected:
  /// With a few bytes changed, inserted, repeated or cut out. Never the same as `text`.
  std::string damaged(const std::string& text) {
    std::string result = text;
    for (std::size_t edits = 1 + below(3); edits != 0 || result == text; edits -= edits != 0 ? 1 : 0) {
      std::size_t place = below(result.size() + 1);
      switch (below(5)) {
      case 0: result.replace(place, 1, 1, static_cast<char>(below(256))); break;
      case 1: result.replace(place, 1, 1, text[below(text.size())]); break;
      case 2: result.insert(place, text.substr(below(text.size()), below(8))); break;
      case 3: result.insert(place, below(24), text[below(text.size())]); break;
      default: result.erase(place, below(4) == 0 ? std::string::npos : below(8));
      }
    }
    return result;
  }

  static std::string contentsOf(const fs::path& path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path).rdbuf();
    return bytes.str();
  }

private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  // NOLINTNEXTLINE(bugprone-random-generator-seed)
  std::mt19937 random_{static_cast<unsigned>(GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed()
                                                                     : GTEST_FLAG_GET(random_seed))};
};

TEST_F(Fuzz, BuildOptionsWorkOrAreExplained) {
  test::Device device;
  const char* source = "kernel void k(global int* p) { *p = 1; }";
  for (int round = 0; round < 150; ++round) {
    std::string options = damaged(R"(-D A=1 -DB="x y" -I 'a b' -cl-std=CL3.0 -cl-fast-relaxed-math -w -Werror -g)");
    test::Program program{clCreateProgramWithSource(device.context(), 1, &source, nullptr, nullptr)};
    cl_int status = clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr);
    if (status != CL_SUCCESS) {
      ASSERT_TRUE(status == CL_INVALID_BUILD_OPTIONS || status == CL_BUILD_PROGRAM_FAILURE) << options;
      ASSERT_NE(program.buildLog().find("error"), std::string::npos) << options;
    }
  }
}

TEST_F(Fuzz, PrintfStaysWithinItsArgumentsAndItsLimits) {
  struct [[gnu::packed]] Arguments {
    int number = -7;
    float vector[3] = {1.5F, -2, 3e38F};
    const char* text = "text";
    double wide = 1e308;
  };
  auto arguments = std::make_unique<Arguments>(); // On the heap, where AddressSanitizer guards its end.
  for (int round = 0; round < 5000; ++round) {
    std::string format = damaged("%-+08d %#9.3v3hlf %.2s %% %la\n");
    std::string out;
    std::string mismatch;
    int result = runtime::formatPrintf(out, format.c_str(), arguments.get(), "i4x1 f4x3 s8x1 f8x1 ", &mismatch);
    ASSERT_TRUE(result == 0 || (result == -1 && !mismatch.empty())) << format;
    ASSERT_LT(out.size(), 1U << 20) << format;
  }
}

TEST_F(Fuzz, CheckListIsRefusedOrCanBeSpeltAgain) {
  for (int round = 0; round < 5000; ++round) {
    std::string list = damaged("all,-leak,+mapping,none,data-race");
    try {
      CheckSet checks = parseChecks(list);
      ASSERT_EQ(listChecks(parseChecks(listChecks(checks))), listChecks(checks)) << list;
    } catch (const std::invalid_argument& refusal) {
      ASSERT_STRNE(refusal.what(), "") << list;
    }
  }
}

TEST_F(Fuzz, DamagedProgramBinaryIsRefused) {
  std::string binary = runtime::writeProgramBinary({.bitcode = "bitcode", .kernels = {{.name = "k"}}});
  ASSERT_EQ(runtime::readProgramBinary(binary).kernels.at(0).name, "k");
  for (int round = 0; round < 2000; ++round)
    ASSERT_THROW(runtime::readProgramBinary(damaged(binary)), runtime::InvalidBinary);
}

TEST_F(Fuzz, DamagedCacheEntryIsAMiss) {
  compiler::KernelCode code;
  code.object = "the object code of a fuzzed kernel";
  runtime::storeInCache("fuzzed", runtime::archive(code));
  ASSERT_EQ(runtime::unarchiveCode(runtime::loadFromCache("fuzzed").value()).object, code.object);
  auto entry = std::find_if(fs::recursive_directory_iterator(std::getenv("CLARIFY_CACHE_DIR")), {}, [&](auto& file) {
    return file.is_regular_file() && contentsOf(file).find(code.object) != std::string::npos;
  });
  fs::path path = entry->path();
  std::string whole = contentsOf(path);
  for (int round = 0; round < 500; ++round) {
    std::ofstream(path) << damaged(whole);
    ASSERT_FALSE(runtime::loadFromCache("fuzzed"));
  }
}

TEST_F(Fuzz, DamagedJournalKeepsTheEntriesBeforeTheDamage) {
  fs::path folder = fs::path(std::getenv("CLARIFY_CACHE_DIR")) / "journals";
  fs::create_directory(folder);
  report::JournalWriter writer(folder);
  fs::path path = *fs::directory_iterator(folder);
  report::Entry entry{.finding = {.message = "first", .locations = {{"access", "k.cl", 2, 5}}},
                      .stacks = {{{"app", 0x1234}}}};
  ASSERT_TRUE(writer.append(entry));
  std::size_t firstEnd = fs::file_size(path);
  ASSERT_TRUE(writer.append(entry));
  std::string whole = contentsOf(path);
  for (int round = 0; round < 1000; ++round) {
    std::ofstream(folder / "damaged") << whole.substr(0, firstEnd) << damaged(whole.substr(firstEnd));
    ASSERT_EQ(report::readJournal(folder / "damaged")->entries.at(0).finding.message, "first");
  }
}

} // namespace
} // namespace clarify

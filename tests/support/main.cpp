// Runs GoogleTest on the platform in the build tree, with an empty kernel cache. To hold a test against another
// platform, name that platform's vendors folder in CLARIFY_TEST_VENDORS.

#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>

int main(int argc, char** argv) {
  std::string cache = std::filesystem::temp_directory_path() / "clarify-test-XXXXXX";
  if (mkdtemp(cache.data()) == nullptr) {
    std::perror(cache.c_str());
    return EXIT_FAILURE;
  }
  const char* otherVendors = std::getenv("CLARIFY_TEST_VENDORS");
  setenv("OCL_ICD_VENDORS", otherVendors != nullptr ? otherVendors : CLARIFY_VENDORS, 1);
  unsetenv("OCL_ICD_FILENAMES");
  setenv("CLARIFY_CACHE_DIR", cache.c_str(), 1);

  testing::InitGoogleTest(&argc, argv);
  int status = RUN_ALL_TESTS();
  std::filesystem::remove_all(cache);
  return status;
}

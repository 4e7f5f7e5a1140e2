#include "cli/run_folder.hpp"

#include "devices/choice.hpp"
#include "report/journal_seal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <system_error>

namespace clarify::cli {
namespace {

namespace fs = std::filesystem;

void setVariable(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

void prependToVariable(const char* name, const std::string& value) {
  const char* former = std::getenv(name);
  setVariable(name, former != nullptr && *former != 0 ? value + ':' + former : value);
}

void writeWithFolder(const fs::path& path, const std::string& text) {
  const fs::path folder = path.parent_path();
  std::error_code error;
  fs::create_directories(folder, error);
  if (error || !(std::ofstream(path) << text << std::flush))
    throw std::system_error(error ? error.value() : errno, std::generic_category(),
                            fmt::format("cannot write in {}", folder.string()));
}

/// The checks that learn from the preloaded library where heap blocks end and when they are freed.
constexpr std::array heapChecks = {Check::HostPointer, Check::HostMemory, Check::TransferInFlight,
                                   Check::UnwrittenRead};

void preloadHeapMap(const fs::path& runFolder) {
  fs::path library = installedLibrary("libclarify-preload.so");
  // LD_PRELOAD has no way to quote its separators.
  if (library.string().find_first_of(" :") != std::string::npos) {
    fs::create_symlink(library, runFolder / library.filename());
    library = runFolder / library.filename();
  }
  prependToVariable("LD_PRELOAD", library);
  // AddressSanitizer otherwise insists on being first. It still gets every allocation.
  prependToVariable("ASAN_OPTIONS", "verify_asan_link_order=0");
}

} // namespace

fs::path installedLibrary(const char* name) {
  fs::path path = fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/clarify" / name;
  if (!fs::exists(path))
    throw std::runtime_error(fmt::format("{} is missing; keep bin/ and lib/ of Clarify together", path.string()));
  return path;
}

void writeIcdFile(const fs::path& folder, const fs::path& platform) {
  writeWithFolder(folder / icdFileName, platform.string() + '\n');
}

RunFolder::RunFolder() {
  const char* temporary = std::getenv("TMPDIR");
  fs::path parent = fs::absolute(temporary != nullptr && *temporary != 0 ? temporary : "/tmp");
  std::string name = parent / "clarify-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(),
                            fmt::format("cannot make a folder in {} (set TMPDIR to another)", parent.string()));
  path_ = name;
}

RunFolder::~RunFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void RunFolder::collectFindings(const report::Settings& settings) const {
  writeWithFolder(report::sealIn(path_ / "journals"), "");
  setVariable(report::journalVariable, path_ / "journals");
  for (const report::Option& option : report::runOptions())
    unsetenv(option.variable);
  for (const auto& [name, value] : settings.variables)
    setVariable(name.c_str(), value);
  // These files are the command's to write.
  for (const char* name : {"CLARIFY_REPORT", "CLARIFY_GEN_SUPPRESSIONS"})
    unsetenv(name);
}

void RunFolder::showPlatform(const fs::path& platform, const report::Settings& settings) const {
  writeIcdFile(path_ / "vendors", platform);
  // Khronos's and NVIDIA's loaders need the final slash.
  setVariable("OCL_ICD_VENDORS", path_ / "vendors/");
  for (const char* name : {"OCL_ICD_FILENAMES", "OCL_ICD_DEFAULT_PLATFORM"})
    unsetenv(name);
  // Our layer would take calls past any of the user's own.
  if (!settings.checks.empty())
    setenv("OPENCL_LAYERS", platform.c_str(), /*overwrite=*/0);
  if (std::any_of(heapChecks.begin(), heapChecks.end(), [&](Check check) { return settings.checks.has(check); }))
    preloadHeapMap(path_);
}

void RunFolder::showOwnDevice(const report::Settings& settings) const {
  devices::chosenBy(settings); // Refuses a bad choice before anything runs.
  showPlatform(installedLibrary("libclarify.so"), settings);
  setVariable("CLARIFY_ANY_DEVICE_TYPE", "1");
}

std::vector<report::Journal> RunFolder::readJournals() const {
  std::vector<report::Journal> journals;
  std::error_code ignored;
  for (const fs::directory_entry& file : fs::directory_iterator(path_ / "journals", ignored))
    if (auto journal = report::readJournal(file))
      journals.push_back(std::move(*journal));
  return journals;
}

bool RunFolder::hasAllFindings() const {
  std::error_code ignored;
  return fs::exists(report::sealIn(path_ / "journals"), ignored);
}

} // namespace clarify::cli

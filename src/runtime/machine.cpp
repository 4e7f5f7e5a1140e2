#include "runtime/machine.hpp"

#include "support/rounding.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <vector>

namespace clarify::runtime {
namespace {

namespace fs = std::filesystem;

Processor readProcessor() {
  Processor result{.name = "CPU"};
  std::ifstream file("/proc/cpuinfo");
  // A blank line ends the first processor.
  for (std::string line; std::getline(file, line) && !line.empty();) {
    std::size_t colon = line.find(": ");
    if (colon == std::string::npos)
      continue;
    std::string value = line.substr(colon + 2);
    if (line.starts_with("model name"))
      result.name = value;
    if (line.starts_with("cpu MHz"))
      result.megahertz = std::strtoul(value.c_str(), nullptr, 10);
    for (const char* key : {"cpu family", "model", "flags", "CPU part", "Features", "isa"})
      if (line.starts_with(key))
        result.features += value + '\n';
  }
  return result;
}

/// The folders of this process's cgroups and their ancestors: the unified one, and version 1's for `controller`.
std::vector<fs::path> cgroupFolders(const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream file("/proc/self/cgroup");
  for (std::string id, controllers, group;
       std::getline(file, id, ':') && std::getline(file, controllers, ':') && std::getline(file, group);) {
    if (!controllers.empty() && (',' + controllers + ',').find(',' + controller + ',') == std::string::npos)
      continue;
    folders.push_back(fs::path("/sys/fs/cgroup") / controllers);
    for (const fs::path& part : fs::path(group).relative_path())
      folders.push_back(folders.back() / part);
  }
  return folders;
}

/// The number at `position` in a cgroup's file. A missing file, "max" and -1 all mean that there is no limit.
std::optional<std::uint64_t> readLimit(const fs::path& path, unsigned position = 0) {
  std::ifstream file(path);
  std::int64_t value = 0;
  for (unsigned i = 0; i <= position; ++i)
    file >> value;
  return file && value > 0 ? std::optional<std::uint64_t>(value) : std::nullopt;
}

} // namespace

const Processor& processor() {
  static const Processor result = readProcessor();
  return result;
}

unsigned usableCores() {
  cpu_set_t allowed;
  std::uint64_t cores =
      sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
  for (const fs::path& folder : cgroupFolders("cpu")) {
    for (auto [quota, period] : {std::pair(readLimit(folder / "cpu.max"), readLimit(folder / "cpu.max", 1)),
                                 {readLimit(folder / "cpu.cfs_quota_us"), readLimit(folder / "cpu.cfs_period_us")}})
      if (quota && period)
        cores = std::min(cores, ceilDivide(*quota, *period));
  }
  return cores;
}

std::uint64_t usableMemoryBytes() {
  std::uint64_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const fs::path& folder : cgroupFolders("memory"))
    for (const char* name : {"memory.max", "memory.limit_in_bytes"})
      bytes = std::min(bytes, readLimit(folder / name).value_or(bytes));
  return bytes;
}

} // namespace clarify::runtime

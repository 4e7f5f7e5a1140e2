#include "watch/host/threads.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace clarify::watch {
namespace {

namespace fs = std::filesystem;

std::string contentsOf(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

/// `systemCall` is as in proc_pid_syscall(5).
bool isEndless(const std::string& systemCall) {
  long number = 0;
  std::uint64_t address = 0;
  std::uint64_t operation = 0;
  std::uint64_t value = 0;
  std::uint64_t timeout = 0;
  std::istringstream fields(systemCall);
  if (!(fields >> number >> std::hex >> address >> operation >> value >> timeout) || number != SYS_futex ||
      timeout != 0)
    return false;
  // Another process could wake a futex that is not private, except the one of pthread_join, which holds a thread's id.
  std::error_code ignored;
  return (operation & FUTEX_PRIVATE_FLAG) != 0 || fs::exists("/proc/self/task/" + std::to_string(value), ignored);
}

} // namespace

std::optional<std::string> describeEndlessSleep() {
  itimerval alarm{};
  getitimer(ITIMER_REAL, &alarm);
  if (timerisset(&alarm.it_value) || !contentsOf("/proc/self/timers").empty())
    return std::nullopt;
  std::string description;
  std::error_code error;
  for (fs::directory_iterator task("/proc/self/task", error); !error && task != fs::directory_iterator();
       task.increment(error)) {
    if (task->path().filename() == std::to_string(gettid()))
      continue;
    std::string systemCall = contentsOf(task->path() / "syscall");
    std::string status = contentsOf(task->path() / "status");
    std::size_t switches = status.find("voluntary_ctxt_switches");
    if (!isEndless(systemCall) || switches == std::string::npos)
      return std::nullopt;
    description += systemCall + status.substr(switches);
  }
  return error ? std::nullopt : std::optional(description);
}

} // namespace clarify::watch

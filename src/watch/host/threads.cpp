#include "watch/host/threads.hpp"

#include <fmt/core.h>

#include <linux/futex.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace clarify::watch {
namespace {

std::string contentsOf(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

bool isEndless(const ThreadActivity& activity, const std::vector<pid_t>& threads) {
  auto [address, operation, value, timeout, secondAddress, mask] = activity.arguments;
  // Another process could wake a futex that is not private, except the one of pthread_join, which holds a thread's id.
  return activity.systemCall == SYS_futex && timeout == 0 &&
         ((operation & FUTEX_PRIVATE_FLAG) != 0 || std::ranges::count(threads, static_cast<pid_t>(value)) != 0);
}

} // namespace

std::vector<pid_t> listThreads() {
  std::vector<pid_t> threads;
  std::error_code error;
  for (std::filesystem::directory_iterator task("/proc/self/task", error), end; !error && task != end;
       task.increment(error))
    threads.push_back(std::stoi(task->path().filename()));
  return error ? std::vector<pid_t>() : threads;
}

std::optional<ThreadActivity> activityOf(pid_t thread) {
  // As in proc_pid_syscall(5): "running", or -1 for a thread that sleeps in a fault, or else all the fields.
  std::istringstream fields(contentsOf(fmt::format("/proc/self/task/{}/syscall", thread)));
  ThreadActivity activity;
  if (fields.peek() == 'r' || fields.peek() == '-')
    return activity;
  std::uint64_t stackPointer = 0;
  fields >> activity.systemCall >> std::hex;
  for (std::uint64_t& argument : activity.arguments)
    fields >> argument;
  return fields >> stackPointer >> activity.nextInstruction ? std::optional(activity) : std::nullopt;
}

std::optional<std::string> describeEndlessSleep() {
  itimerval alarm{};
  getitimer(ITIMER_REAL, &alarm);
  std::vector<pid_t> threads = listThreads();
  if (threads.empty() || timerisset(&alarm.it_value) || !contentsOf("/proc/self/timers").empty())
    return std::nullopt;
  std::string description;
  for (pid_t thread : threads) {
    if (thread == gettid())
      continue;
    std::optional<ThreadActivity> activity = activityOf(thread);
    std::string status = contentsOf(fmt::format("/proc/self/task/{}/status", thread));
    std::size_t switches = status.find("voluntary_ctxt_switches");
    if (!activity || !isEndless(*activity, threads) || switches == std::string::npos)
      return std::nullopt;
    description += std::to_string(thread) + status.substr(switches);
  }
  return description;
}

} // namespace clarify::watch

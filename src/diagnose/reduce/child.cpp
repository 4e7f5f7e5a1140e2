#include "diagnose/reduce/child.hpp"

#include "capture/writer.hpp"

#include <fmt/core.h>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <utility>

namespace clarify::reduce {
namespace {

using Kind = Child::Result::Kind;

constexpr std::array interruptions = {SIGINT, SIGTERM, SIGHUP};
// Statuses that a driver which calls `exit` is unlikely to give.
constexpr int returnedStatus = 100;
constexpr int threwStatus = 101;

volatile std::sig_atomic_t interruption = 0;

Seconds toSeconds(const timeval& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

void isolate(pid_t parent, Seconds processorTime) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent)
    _exit(0);
  for (int signal : interruptions)
    std::signal(signal, SIG_DFL);
  rlimit noCore{};
  setrlimit(RLIMIT_CORE, &noCore);
  int nothing = open("/dev/null", O_RDWR);
  for (int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    dup2(nothing, stream);
  auto microseconds = std::chrono::duration_cast<std::chrono::microseconds>(processorTime).count();
  itimerval timer = {.it_value = {microseconds / std::micro::den, microseconds % std::micro::den}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

[[noreturn]] void answer(const std::function<std::string()>& work, int pipe) noexcept {
  std::string text;
  int status = returnedStatus;
  try {
    text = work();
  } catch (const std::exception& error) {
    text = error.what();
    status = threwStatus;
  }
  capture::descriptorSink(pipe)(std::as_bytes(std::span(text)));
  _exit(status);
}

} // namespace

void catchInterruptions() {
  for (int signal : interruptions)
    if (std::signal(signal, [](int caught) { interruption = caught; }) == SIG_IGN)
      std::signal(signal, SIG_IGN);
}

void throwIfInterrupted() {
  if (interruption != 0)
    throw Interrupted{interruption};
}

const std::string& Child::Result::value(std::string_view activity) const {
  switch (kind) {
  case Kind::Returned: return text;
  case Kind::Threw: throw std::runtime_error(text);
  case Kind::TimedOut: throw std::runtime_error(fmt::format("{} took too long", activity));
  default:
    throw std::runtime_error(fmt::format("{} ended early: {}", activity, signal != 0 ? strsignal(signal) : "exit"));
  }
}

Child::Child(const std::function<std::string()>& work, Limits limits) : limits_(limits) {
  std::array<int, 2> ends{};
  pid_t parent = getpid();
  std::signal(SIGCHLD, SIG_DFL);
  pid_ = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (pid_ < 0)
    throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (pid_ == 0) {
    isolate(parent, limits.processorTime);
    answer(work, ends[1]);
  }
  close(ends[1]);
  pipe_ = ends[0];
}

Child::~Child() {
  if (hasEnded())
    return;
  kill(pid_, SIGKILL);
  end();
}

void Child::end() {
  kill(-pid_, SIGKILL); // Whatever a driver has started. A process that is already exiting keeps its status.
  close(pipe_);
  int status = 0;
  rusage usage{};
  wait4(std::exchange(pid_, 0), &status, 0, &usage);
  result_.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  result_.processorTime = toSeconds(usage.ru_utime) + toSeconds(usage.ru_stime);
  result_.realTime = std::chrono::steady_clock::now() - start_;
  if (WIFEXITED(status) && (WEXITSTATUS(status) == returnedStatus || WEXITSTATUS(status) == threwStatus))
    result_.kind = WEXITSTATUS(status) == returnedStatus ? Kind::Returned : Kind::Threw;
  else
    result_.kind = result_.signal == SIGPROF ? Kind::TimedOut : Kind::Died;
}

void Child::readMore() {
  std::array<char, 1 << 16> buffer; // NOLINT(*-member-init)
  if (ssize_t count = read(pipe_, buffer.data(), buffer.size()); count > 0)
    result_.text.append(buffer.data(), count);
  else
    end();
}

void Child::waitForAny(std::span<Child* const> children) {
  std::vector<pollfd> pipes;
  for (Child* child : children)
    pipes.push_back({.fd = child->pipe_, .events = POLLIN});
  poll(pipes.data(), pipes.size(), std::milli::den);
  throwIfInterrupted();
  for (std::size_t index = 0; index < children.size(); index++) {
    Child& child = *children[index];
    Seconds limit = child.limits_.realTime;
    if (pipes[index].revents != 0) {
      child.readMore();
    } else if (limit != Seconds() && std::chrono::steady_clock::now() - child.start_ > limit) {
      child.end();
      child.result_.kind = Kind::TimedOut;
    }
  }
}

Child::Result Child::run(const std::function<std::string()>& work, Limits limits,
                         const std::function<void()>& meanwhile) {
  Child child(work, limits);
  while (!child.hasEnded()) {
    waitForAny(std::array{&child});
    if (meanwhile)
      meanwhile();
  }
  return std::move(child.result_);
}

} // namespace clarify::reduce

#include "cli/program.hpp"

#include "support/word_pointers.hpp"

#include <fmt/core.h>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>

namespace clarify::cli {
namespace {

constexpr std::chrono::milliseconds workPerSecond{50};

[[noreturn]] void failWithErrno(const char* what) { throw std::system_error(errno, std::generic_category(), what); }

pid_t start(std::vector<char*> arguments, const HeldSignals& signals) {
  std::array<int, 2> errorPipe{};
  if (pipe2(errorPipe.data(), O_CLOEXEC) != 0)
    failWithErrno("cannot make a pipe");
  pid_t child = fork();
  if (child < 0)
    failWithErrno("cannot start a process");
  int error = 0;
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL); // The one signal that cannot be passed on.
    signals.restore();
    execvp(arguments[0], arguments.data());
    error = errno;
    _exit(write(errorPipe[1], &error, sizeof error) > 0 ? 0 : 1);
  }
  close(errorPipe[1]);
  bool failed = read(errorPipe[0], &error, sizeof error) > 0;
  close(errorPipe[0]);
  if (!failed)
    return child;

  waitpid(child, nullptr, 0);
  bool isHere = std::string_view(arguments[0]).find('/') == std::string_view::npos && access(arguments[0], X_OK) == 0;
  throw StartError(
      error, std::generic_category(),
      fmt::format(fmt::runtime(isHere && (error == ENOENT || error == EACCES) ? "cannot run {0} (did you mean ./{0}?)"
                                                                              : "cannot run {0}"),
                  arguments[0]));
}

/// What the terminal sends reaches the program directly, since it is in our process group.
bool isForProgram(const siginfo_t& signal) {
  if (signal.si_signo == SIGCHLD || signal.si_signo == SIGPIPE)
    return false;
  return signal.si_code != SI_KERNEL || signal.si_signo == SIGALRM ||
         (signal.si_signo == SIGHUP && getsid(0) == getpid());
}

} // namespace

HeldSignals::HeldSignals() : formerChildHandler_(std::signal(SIGCHLD, SIG_DFL)) {
  sigemptyset(&held_);
  for (int signal : {SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH, SIGPIPE, SIGCHLD})
    sigaddset(&held_, signal);
  sigprocmask(SIG_BLOCK, &held_, &formerMask_);
}

void HeldSignals::restore() const {
  std::signal(SIGCHLD, formerChildHandler_);
  sigprocmask(SIG_SETMASK, &formerMask_, nullptr);
}

int runProgram(std::vector<std::string> arguments, const HeldSignals& signals, const std::function<void()>& meanwhile) {
  pid_t child = start(pointersTo(arguments), signals);
  int status = 0;
  timespec pause = {.tv_sec = 1};
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t signal{};
    if (sigtimedwait(&signals.held(), &signal, &pause) < 0) {
      auto before = std::chrono::steady_clock::now();
      meanwhile();
      pause.tv_sec = 1 + (std::chrono::steady_clock::now() - before) / workPerSecond;
    } else if (isForProgram(signal)) {
      kill(child, signal.si_signo);
    }
  }
  return status;
}

void dieBySignal(int signal) {
  prctl(PR_SET_DUMPABLE, 0); // A core of ours would replace the program's.
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(signal);
  _exit(128 + signal);
}

} // namespace clarify::cli

#include "cli/subcommand.hpp"
#include "cli/vendor_run.hpp"
#include "diagnose/stream.hpp"
#include "report/reporter.hpp"
#include "report/signal_name.hpp"
#include "support/word_pointers.hpp"

#include <fmt/core.h>

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <set>

namespace clarify::cli {
namespace {

constexpr const char* judgeName = "judge-stream";

/// A process for each of the program's, so that no driver shares one with the replay.
class Judges {
public:
  /// They get this process's environment as it is now, before it is changed for the program.
  explicit Judges(const RunFolder& folder) : arguments_{"clarify", judgeName, folder.path()} {
    for (char** variable = environ; *variable != nullptr; ++variable)
      variables_.emplace_back(*variable);
  }

  void serve(int socket) {
    std::string failure = run(socket);
    if (!failure.empty())
      report::submitNotChecked("the rest of a process's commands: the replay " + failure);
  }

  void abandon() {
    std::scoped_lock lock(mutex_);
    for (pid_t judge : running_)
      kill(judge, SIGKILL);
  }

private:
  /// Says what went wrong, if anything. The judge inherits the held signals, and so ends with its stream.
  std::string run(int socket) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
    pid_t judge = 0;
    std::unique_lock lock(mutex_);
    int error = posix_spawn(&judge, "/proc/self/exe", &files, nullptr, pointersTo(arguments_).data(),
                            pointersTo(variables_).data());
    posix_spawn_file_actions_destroy(&files);
    if (error != 0)
      return fmt::format("could not be started: {}", std::strerror(error));
    running_.insert(judge);
    lock.unlock();
    // Its id stays ours until it is reaped.
    siginfo_t end{};
    waitid(P_PID, judge, &end, WEXITED | WNOWAIT);
    lock.lock();
    running_.erase(judge);
    waitpid(judge, nullptr, 0);
    if (end.si_code != CLD_EXITED)
      return fmt::format("was ended by {}", report::signalName(end.si_status));
    return end.si_status != 0 ? "has failed" : "";
  }

  std::vector<std::string> arguments_;
  std::vector<std::string> variables_;
  std::mutex mutex_;
  std::set<pid_t> running_;
};

int compare(const Invocation& invocation) {
  installedLibrary("libclarify-compiler.so");
  Run run(invocation.settings);
  Judges judges(run.folder());
  VendorRun vendors(run, invocation.settings, true, [&](int socket, const auto&) { judges.serve(socket); });
  return run.close(vendors.runProgram(invocation.operands, [&] { judges.abandon(); }));
}

int judgeStream(const Invocation& invocation) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // The recorder has chosen the launches.
  for (const char* name : {"CLARIFY_KERNEL", "CLARIFY_LAUNCHES"})
    unsetenv(name);
  std::shared_ptr<record::Board> board = record::openBoard(invocation.operands.front());
  auto summarize = [&] {
    while (!board->hasEnded)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return capture::Summary{.reached = true, .signal = board->signal, .stalledSeconds = board->stalledSeconds};
  };
  capture::Reader reader(STDIN_FILENO, summarize,
                         capture::ChunkPool::open(record::poolIn(invocation.operands.front())));
  diagnose::judgeStream(reader);
  return 0;
}

using enum report::OptionGroup;
const Registration registration({
    .name = "compare",
    .operands = Operands::Program,
    .summary = "Run a program on its usual driver, and judge each command",
    .description =
        "Runs the program on the OpenCL drivers that it would see anyway, with the host checks in front. Each launch "
        "and transfer is replayed on Clarify's device from the inputs that the driver had, with the kernel checks on, "
        "and the outputs are compared. The last line says whether the fault is in the host code, a kernel or the "
        "driver.\n"
        "A launch that would hang or write out of bounds is kept from the driver. What cannot be judged runs as usual, "
        "and is listed as not checked. With --kernel or --launches, transfers are left out.",
    .runOptions = {Checks, Filters, Reporting},
    .examples = {"clarify compare ./app input.dat",
                 "clarify compare --kernel 'reduce*' --launches 1-10 python3 train.py"},
    .run = compare,
});

const Registration
    internal({.name = judgeName, .operands = Operands::OneFile, .operandName = "FOLDER", .run = judgeStream});

} // namespace
} // namespace clarify::cli

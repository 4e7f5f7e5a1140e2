#include "cli/run.hpp"
#include "cli/subcommand.hpp"
#include "diagnose/rerecord.hpp"
#include "report/reporter.hpp"
#include "report/signal_name.hpp"
#include "report/status_line.hpp"

#include <fmt/core.h>

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sstream>

namespace clarify::cli {
namespace {

/// The replay has a process of its own, so that the report is written whatever becomes of it.
constexpr const char* workerName = "replay-worker";

constexpr std::uint64_t mostRepeats = 1'000'000;

const std::vector<Flag> flags{
    {"--on", "PLATFORM",
     "Run the commands natively on this platform, by a part of its name or as `clarify devices` numbers it, and judge "
     "that driver"},
    {"--repeat", "N", "With --on, run each command N times, to find results that are unstable"},
    {"--shard", "I/N", "Judge only the Ith of N equal parts of the commands"},
};

diagnose::Shard shardOf(const Invocation& invocation) {
  const std::string text = invocation.value("--shard").value_or("1/1");
  std::istringstream stream(text);
  std::uint32_t number = 0;
  std::uint32_t count = 0;
  char slash = 0;
  if (!(stream >> number >> slash >> count) || !stream.eof() || slash != '/' || text.find('-') != std::string::npos ||
      number < 1 || number > count)
    throw std::invalid_argument(fmt::format("--shard takes I/N, with I from 1 to N, not `{}`", text));
  return {number - 1U, count};
}

std::uint64_t repeatsOf(const Invocation& invocation) {
  return invocation.number("--repeat", 1, mostRepeats).value_or(1);
}

void judgeFile(const Invocation& invocation) {
  capture::Reader reader(std::filesystem::path(invocation.operands.front()));
  report::StatusLine status;
  diagnose::judgeStream(
      reader, {true, shardOf(invocation), [&](std::uint64_t commands) {
                 status.show(fmt::format("{:.0f}% of the capture, {} commands", 100 * reader.progress(), commands));
               }});
}

/// In a process of its own, which the driver may take with it.
int feedVendor(const Invocation& invocation, int socket) {
  try {
    capture::Reader reader(std::filesystem::path(invocation.operands.front()));
    diagnose::Vendor vendor(*invocation.value("--on"));
    diagnose::rerecord(reader, vendor, shardOf(invocation), repeatsOf(invocation), socket);
    return 0;
  } catch (const std::exception& error) {
    report::say(error.what());
    return ownFailureStatus;
  }
}

pid_t vendorProcess = 0;

/// The first request to stop ends only the driver, so that the command that it hangs in can be reported.
void passInterruptionsOn() {
  struct sigaction action{};
  action.sa_handler = [](int) { kill(vendorProcess, SIGKILL); };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP})
    sigaction(signal, &action, nullptr);
}

int judgeOnVendor(const Invocation& invocation) {
  std::array<int, 2> sockets{};
  vendorProcess = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) == 0 ? fork() : -1;
  if (vendorProcess < 0)
    throw std::system_error(errno, std::generic_category(), "cannot start a process for the driver");
  if (vendorProcess == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(sockets[0]);
    const int status = feedVendor(invocation, sockets[1]);
    std::fflush(nullptr);
    _exit(status);
  }
  close(sockets[1]);
  passInterruptionsOn();

  int status = 0;
  auto lastEnd = std::chrono::steady_clock::now();
  capture::Reader reader(sockets[0], [&] {
    siginfo_t end{};
    waitid(P_PID, vendorProcess, &end, WEXITED | WNOWAIT);
    const auto stalled =
        std::chrono::duration_cast<std::chrono::duration<std::uint32_t>>(std::chrono::steady_clock::now() - lastEnd);
    return capture::Summary{
        .reached = true, .signal = end.si_code == CLD_EXITED ? 0 : end.si_status, .stalledSeconds = stalled.count()};
  });
  report::StatusLine line;
  diagnose::judgeStream(reader, {.progress = [&](std::uint64_t commands) {
                          lastEnd = std::chrono::steady_clock::now();
                          line.show(fmt::format("{} commands", commands));
                        }});
  waitpid(vendorProcess, &status, 0);
  if (!WIFSIGNALED(status))
    return WEXITSTATUS(status);
  report::countContext();
  report::submitNotChecked(fmt::format("the rest of the capture: the driver's process was ended by {}",
                                       report::signalName(WTERMSIG(status))));
  return 0;
}

int work(const Invocation& invocation) {
  if (invocation.has("--on"))
    return judgeOnVendor(invocation);
  judgeFile(invocation);
  return 0;
}

int replay(const Invocation& invocation) {
  shardOf(invocation);
  if (repeatsOf(invocation) > 1 && !invocation.has("--on"))
    throw std::invalid_argument("--repeat needs --on, since a capture holds only one result of each command");
  installedLibrary("libclarify-compiler.so");
  std::vector<std::string> worker{"/proc/self/exe", workerName};
  for (const Flag& flag : flags)
    if (const std::optional<std::string> value = invocation.value(flag.name))
      worker.insert(worker.end(), {flag.name, *value});
  worker.insert(worker.end(), {"--", invocation.operands.front()});

  Run run(invocation.settings);
  const int status = run.runProgram(worker);
  // The worker has said why it failed. There is a report only if it had got somewhere.
  if (WIFEXITED(status) && status != 0 && !run.printFindings().reached)
    return ownFailureStatus;
  if (status != 0)
    report::submitNotChecked(WIFEXITED(status) ? "the rest of the capture, after the error above"
                                               : fmt::format("the rest of the capture: the replay was ended by {}",
                                                             report::signalName(WTERMSIG(status))));
  const int outcome = run.close(0);
  if (WIFSIGNALED(status))
    return 128 + WTERMSIG(status);
  return status != 0 ? ownFailureStatus : outcome;
}

using enum report::OptionGroup;
const Registration registration({
    .name = "replay",
    .operands = Operands::OneFile,
    .operandName = "CAPTURE",
    .summary = "Judge a capture that `clarify record` has made",
    .description =
        "Replays each recorded command on Clarify's device from the inputs that the driver had, with the kernel "
        "checks on, and compares the outputs. It needs neither the program nor its driver.\n"
        "A capture from a stranger is only data, unless --on is given: that runs its kernels as native code.",
    .flags = flags,
    .runOptions = {Checks, Filters, Reporting},
    .examples = {"clarify replay run.clcap", "clarify replay --on pocl --repeat 20 run.clcap",
                 "clarify replay --shard 2/4 --report part2.json run.clcap"},
    .run = replay,
});

const Registration internal(
    {.name = workerName, .operands = Operands::OneFile, .operandName = "CAPTURE", .flags = flags, .run = work});

} // namespace
} // namespace clarify::cli

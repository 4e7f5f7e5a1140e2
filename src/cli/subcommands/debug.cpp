#include "cli/program.hpp"
#include "cli/run_folder.hpp"
#include "cli/subcommand.hpp"
#include "report/debugger_hook.hpp"

#include <sys/wait.h>

namespace clarify::cli {
namespace {

std::vector<std::string> gdbCommand(const Invocation& invocation) {
  std::vector<std::string> words{invocation.value("--gdb").value_or("gdb"), "-quiet", "-x",
                                 installedLibrary("clarify_gdb.py")};
  if (invocation.has("--batch"))
    words.emplace_back("-batch");
  for (const std::string& command : invocation.values("--ex"))
    words.insert(words.end(), {"-ex", command});
  words.emplace_back("--args");
  words.insert(words.end(), invocation.operands.begin(), invocation.operands.end());
  return words;
}

int debug(const Invocation& invocation) {
  const HeldSignals signals;
  const RunFolder folder;
  folder.collectFindings(invocation.settings);
  folder.showOwnDevice(invocation.settings);
  // The program prints its findings itself, so that each is on the screen when gdb stops at it.
  unsetenv(report::journalVariable);
  setenv(report::debugVariable, folder.path().c_str(), 1);
  const int status = runProgram(gdbCommand(invocation), signals, [] {});
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

using enum report::OptionGroup;
const Registration registration({
    .name = "debug",
    .operands = Operands::Program,
    .summary = "Step through kernels in gdb",
    .description =
        "Starts gdb on the program, with Clarify's device and its checks. Kernels run unoptimised and one work-item at "
        "a time, with their source lines and variables. The variable `work_item` holds the ids.\n"
        "Type `run`: gdb stops at each new finding. `break KERNEL` and `break FILE:LINE` stop every work-item, "
        "and `break-item LINE X,Y,Z` only one. A source that is in no file is called program-1.cl and so on. The exit "
        "status is gdb's.",
    .flags = {{"--ex", "COMMAND", "Have gdb execute this; may be repeated"},
              {"--batch", nullptr, "Leave gdb after those commands"},
              {"--gdb", "FILE", "The gdb to run"}},
    .runOptions = {Checks, Filters, Device, Inspection, Debugging},
    .examples = {"clarify debug ./app", "clarify debug --item blur:3,7 --ex run python3 blur.py",
                 "clarify debug --batch --ex run --ex 'info locals' ./app"},
    .run = debug,
});

} // namespace
} // namespace clarify::cli

#include "cli/run.hpp"
#include "cli/subcommand.hpp"

namespace clarify::cli {
namespace {

int check(const Invocation& invocation) {
  Run run(invocation.settings);
  run.showOwnDevice();
  return run.close(run.runProgram(invocation.operands));
}

using enum report::OptionGroup;
const Registration registration({
    .operands = Operands::Program,
    .summary = "Find out why an OpenCL program gives wrong results",
    .description =
        "Runs an unmodified OpenCL program on Clarify's CPU device with every check on, and says on stderr whether its "
        "fault is in the host code or in a kernel. The processes that it starts are checked too.\n"
        "The exit status is the program's own if it failed; else 66 if an error was found; 67 if no OpenCL work "
        "reached "
        "Clarify; else 0. It is 125 to 127 if the program could not be run.",
    .flags = {{"--version", nullptr, "Show the version", 'V'}},
    .runOptions = {Checks, Filters, Halting, Reporting, Device, Inspection},
    .examples = {"clarify ./app input.dat", "clarify --checks -leak --kernel 'blur*' python3 train.py",
                 "clarify --report findings.sarif --report findings.html ctest"},
    .run = check,
});

} // namespace
} // namespace clarify::cli

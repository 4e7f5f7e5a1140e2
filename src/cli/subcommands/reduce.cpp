#include "cli/program.hpp"
#include "cli/subcommand.hpp"
#include "diagnose/reduce/reduction.hpp"
#include "runtime/machine.hpp"

#include <algorithm>
#include <stdexcept>

namespace clarify::cli {
namespace {

/// Trials run ahead on the guess that those before them fail, so more than this are mostly wasted.
constexpr unsigned mostUsefulJobs = 4;
constexpr unsigned mostJobs = 64;

int run(const Invocation& invocation) {
  std::string folder = invocation.value("--output").value_or("");
  if (folder.empty())
    throw std::invalid_argument("name a folder for the results with -o");
  unsigned usualJobs = std::min(runtime::usableCores(), mostUsefulJobs);
  reduce::Outcome outcome = reduce::reduceCapture(
      {.capture = invocation.operands.front(),
       .folder = folder,
       .platform = invocation.value("--on"),
       .jobs = static_cast<unsigned>(invocation.number("--jobs", 1, mostJobs).value_or(usualJobs))});
  if (outcome.interruptedBy != 0)
    dieBySignal(outcome.interruptedBy);
  return outcome.isWritten ? 0 : 1;
}

const Registration registration({
    .name = "reduce",
    .operands = Operands::OneFile,
    .operandName = "CAPTURE",
    .summary = "Shrink a driver's bug, and write the report for its vendor",
    .description =
        "Takes the first command of a capture that is the driver's fault, and writes repro.c, which needs only "
        "`cc repro.c -lOpenCL` and exits with 1 on the bug, and report.md, for the vendor's tracker.\n"
        "With --on, it first shrinks the range, the data and the kernel's source. Each step still fails on that "
        "platform and is free of faults on Clarify's device. This runs the capture's kernels natively, so without "
        "--on it asks on a terminal, and elsewhere leaves the command as it was recorded.\n"
        "Interrupted, it keeps the best so far. It replaces no file. The exit status is 1 if there is nothing to "
        "reduce.",
    .flags = {{"--output", "DIR", "The folder for repro.c and report.md", 'o'},
              {"--on", "PLATFORM", "Try each step on this platform: part of its name, or N or N:M by index"},
              {"--jobs", "N", "Run this many trials at once (default: one for each core, up to 4)", 'j'}},
    .examples = {"clarify reduce run.clcap -o bug --on pocl"},
    .run = run,
});

} // namespace
} // namespace clarify::cli

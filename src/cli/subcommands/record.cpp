#include "cli/capture_file.hpp"
#include "cli/subcommand.hpp"
#include "cli/vendor_run.hpp"
#include "report/rank.hpp"
#include "report/text_format.hpp"

#include <fmt/core.h>

namespace clarify::cli {
namespace {

int record(const Invocation& invocation) {
  std::filesystem::path path = invocation.value("--output").value_or("run.clcap");
  if (std::optional<std::uint64_t> rank = report::processRank())
    path.replace_extension(fmt::format(".rank{}{}", *rank, path.extension().string()));
  Run run(invocation.settings);
  CaptureFile file(path);
  VendorRun vendors(run, invocation.settings, false, [&](int socket, const auto& pool) { file.append(socket, pool); });
  int waitStatus = vendors.runProgram(invocation.operands);

  bool isWhole = false;
  int status = run.close(waitStatus, [&](report::Report& outcome) {
    const record::Board& board = vendors.board();
    isWhole = file.close({outcome.findings, outcome.notChecked, outcome.reached, board.signal, board.stalledSeconds,
                          outcome.skippedLaunches});
    if (std::uint64_t commands = board.commands; outcome.reached)
      outcome.notChecked.push_back(fmt::format("{}: `clarify replay {}` judges the capture",
                                               report::counted(commands, "recorded command"), path.string()));
  });
  return status == 0 && !isWhole ? ownFailureStatus : status;
}

using enum report::OptionGroup;
const Registration registration({
    .name = "record",
    .operands = Operands::Program,
    .summary = "Run a program on its usual driver, and write a capture",
    .description =
        "Runs the program on the OpenCL drivers that it would see anyway, with the host checks in front, and writes "
        "each command with its inputs and outputs to one file, which `clarify replay` judges on any machine. It needs "
        "no compiler.\n"
        "The capture holds the program's kernel source, the headers that it includes and all its data, so only its "
        "owner can read it. An earlier capture of the same name is replaced; no other file is.",
    .flags = {{"--output", "FILE", "Write the capture here (default: run.clcap)", 'o'}},
    .runOptions = {Checks, Filters, Reporting},
    .examples = {"clarify record -o run.clcap ./app input.dat", "clarify record --kernel fft --launches 1 ./app"},
    .run = record,
});

} // namespace
} // namespace clarify::cli

#include "cli/command_line.hpp"
#include "cli/program.hpp"
#include "cli/run_folder.hpp"
#include "report/report_file.hpp"
#include "report/text_format.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstring>

namespace clarify::cli {
namespace {

constexpr int errorFoundStatus = 66;
constexpr int uncheckedStatus = 67;
// As for env(1) and timeout(1).
constexpr int ownFailureStatus = 125;
constexpr int notExecutableStatus = 126;
constexpr int notFoundStatus = 127;

void say(std::string_view sentence) {
  report::printToStderr(fmt::format("clarify: {}\n", report::printable(sentence)));
}

int exitStatus(const report::Report& outcome, const report::Settings& settings) {
  if (outcome.count(report::Severity::Error) != 0)
    return settings.errorExitCode.value_or(errorFoundStatus);
  return outcome.verdict() == report::Verdict::Unchecked ? uncheckedStatus : 0;
}

int run(const CommandLine& line) {
  const report::Settings& settings = line.settings;
  for (const std::string& path : settings.reportPaths)
    report::requireWritable(path);

  HeldSignals signals;
  std::optional<RunFolder> folder(std::in_place);
  folder->enter(settings);
  report::Symbolizer symbolizer;
  report::FindingPrinter printer;
  auto printFindings = [&](report::Progress progress) {
    report::Report outcome = report::gather(folder->readJournals(), progress, symbolizer);
    printer.printNew(outcome, settings, progress != report::Progress::Running);
    return outcome;
  };
  int status = runProgram(line.program, signals, [&] { printFindings(report::Progress::Running); });

  // A program that was told to stop did not give up.
  bool interrupted = WIFSIGNALED(status) && (WTERMSIG(status) == SIGINT || WTERMSIG(status) == SIGTERM ||
                                             WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGHUP);
  report::Report outcome =
      printFindings(status == 0 || interrupted ? report::Progress::Succeeded : report::Progress::Failed);
  folder.reset();
  bool written = report::writeReportFiles(outcome, settings.reportPaths);
  if (WIFSIGNALED(status))
    say(fmt::format("the program was ended by signal {} ({}).", WTERMSIG(status), strsignal(WTERMSIG(status))));
  else if (status != 0)
    say(fmt::format("the program exited with status {}.", WEXITSTATUS(status)));
  report::printToStderr(report::formatClosingLine(outcome, settings, settings.useColor()));

  if (WIFSIGNALED(status))
    dieBySignal(WTERMSIG(status));
  int ours = status != 0 ? WEXITSTATUS(status) : exitStatus(outcome, settings);
  return ours == 0 && !written ? ownFailureStatus : ours;
}

int execute(std::span<char*> arguments) {
  try {
    CommandLine line = parseCommandLine(arguments);
    if (line.action == CommandLine::Action::Run)
      return run(line);
    fmt::print("{}", line.action == CommandLine::Action::Help ? helpText() : "clarify " CLARIFY_VERSION "\n");
    return 0;
  } catch (const StartError& error) {
    say(error.what());
    return error.code() == std::errc::no_such_file_or_directory ? notFoundStatus : notExecutableStatus;
  } catch (const std::invalid_argument& error) {
    say(error.what());
    report::printToStderr("See `clarify --help`.\n");
  } catch (const std::exception& error) {
    say(error.what());
  }
  return ownFailureStatus;
}

} // namespace
} // namespace clarify::cli

int main(int argc, char** argv) { return clarify::cli::execute({argv, static_cast<std::size_t>(argc)}); }

#include "cli/run.hpp"

#include "report/report_file.hpp"
#include "report/signal_name.hpp"

#include <fmt/core.h>

#include <sys/wait.h>

namespace clarify::cli {
namespace {

constexpr int uncheckedStatus = 67;

/// A program that was told to stop did not give up.
report::Progress progressOf(int status) {
  bool interrupted = WIFSIGNALED(status) && (WTERMSIG(status) == SIGINT || WTERMSIG(status) == SIGTERM ||
                                             WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGHUP);
  return status == 0 || interrupted ? report::Progress::Succeeded : report::Progress::Failed;
}

} // namespace

Run::Run(const report::Settings& settings) : settings_(settings), triage_(settings) {
  for (const std::string& path : settings.reportPaths)
    report::requireWritable(path);
  if (!settings.newSuppressionsPath.empty())
    report::appendSuppressions({}, settings.newSuppressionsPath);
  folder_.emplace().collectFindings(settings);
}

void Run::showOwnDevice() {
  folder_->showOwnDevice(settings_);
  whyUnchecked_ =
      "the program never made a context on its platform, which is the only one it is shown. If it looks for "
      "a vendor's name, add --vendor nvidia, amd or intel; if it takes a platform by its index, add --platforms 4.";
}

int Run::runProgram(const std::vector<std::string>& arguments, const std::function<void()>& meanwhile) {
  return cli::runProgram(arguments, signals_, [&] {
    printFindings();
    meanwhile();
  });
}

report::Report Run::gather(report::Progress progress) {
  report::Report outcome = report::gather(folder_->readJournals(), progress, symbolizer_);
  if (!folder_->hasAllFindings()) {
    outcome.reached = true;
    outcome.notChecked.emplace_back("a process that could not write in the temporary folder, and has printed its "
                                    "findings itself; set TMPDIR to a folder with room");
  }
  return outcome;
}

report::Report Run::printFindings(report::Progress progress) {
  report::Report outcome = gather(progress);
  triage_.apply(outcome);
  if (printer_.printNew(outcome, settings_, false))
    report::writeInterimReports(outcome, settings_);
  return outcome;
}

int Run::close(int waitStatus, const std::function<void(report::Report&)>& amend) {
  report::Report outcome = gather(progressOf(waitStatus));
  amend(outcome);
  triage_.apply(outcome);
  printer_.printNew(outcome, settings_, true);
  bool isWhole = folder_->hasAllFindings();
  folder_.reset();
  bool written = report::writeReportFiles(outcome, settings_);
  if (outcome.halted)
    report::say("a process was halted at its first error.");
  else if (WIFSIGNALED(waitStatus))
    report::say(fmt::format("the program was ended by {}.", report::signalName(WTERMSIG(waitStatus))));
  else if (waitStatus != 0)
    report::say(fmt::format("the program exited with status {}.", WEXITSTATUS(waitStatus)));
  report::printToStderr(report::formatClosingLine(outcome, settings_, settings_.useColor(), whyUnchecked_));

  if (WIFSIGNALED(waitStatus))
    dieBySignal(WTERMSIG(waitStatus));
  int withoutFailure = outcome.verdict() == report::Verdict::Unchecked ? uncheckedStatus : 0;
  int ours =
      waitStatus != 0 ? WEXITSTATUS(waitStatus) : report::failureStatus(outcome, settings_).value_or(withoutFailure);
  return ours == 0 && !(written && isWhole) ? ownFailureStatus : ours;
}

} // namespace clarify::cli

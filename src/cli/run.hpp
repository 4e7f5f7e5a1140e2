#pragma once

#include "cli/program.hpp"
#include "cli/run_folder.hpp"
#include "report/text_format.hpp"
#include "report/triage.hpp"

namespace clarify::cli {

// As for env(1) and timeout(1).
inline constexpr int ownFailureStatus = 125;

/// Gathers the findings of the processes that a subcommand starts, prints them as they come, and closes the report.
/// From its making, the signals that would end the command are held back, and passed on to the program that runs.
class Run {
public:
  /// Throws, before anything has run, if a report could not be written.
  explicit Run(const report::Settings& settings);

  const RunFolder& folder() const { return *folder_; }
  const HeldSignals& signals() const { return signals_; }

  /// Has the programs that are started from now on run on Clarify's device.
  void showOwnDevice();

  /// Runs a program to its end, and returns its wait status. `meanwhile` is called about every second.
  int runProgram(const std::vector<std::string>& arguments, const std::function<void()>& meanwhile = [] {});

  /// Prints the errors and warnings that are new, and returns all that is known so far.
  report::Report printFindings(report::Progress progress = report::Progress::Running);

  /// Removes the folder, writes the reports and the closing line, and returns the exit status. If a signal ended the
  /// program, the same one ends this process. `amend` may change the report first.
  int close(int waitStatus, const std::function<void(report::Report&)>& amend = [](report::Report&) {});

private:
  report::Report gather(report::Progress progress);

  const report::Settings& settings_;
  report::Triage triage_;
  HeldSignals signals_;
  std::optional<RunFolder> folder_;
  report::Symbolizer symbolizer_;
  report::FindingPrinter printer_;
  std::string_view whyUnchecked_ =
      "the program never made a context. `clarify devices` lists the drivers that it can find.";
};

} // namespace clarify::cli

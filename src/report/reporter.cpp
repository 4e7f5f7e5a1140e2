#include "report/reporter.hpp"

#include "report/report_file.hpp"
#include "report/text_format.hpp"

#include <fmt/core.h>
#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <unordered_map>

namespace clarify::report {
namespace {

constexpr std::size_t maxNotes = maxEntries / 2;

const Settings& settings() {
  static const auto& fromEnvironment = *[] {
    auto* read = new Settings;
    for (const Option& option : runOptions()) {
      try {
        applyVariable(option, *read);
      } catch (const std::exception& error) {
        printToStderr(fmt::format("clarify: ignoring {}\n", printable(error.what())));
      }
    }
    return read;
  }();
  return fromEnvironment;
}

/// The findings of this process. Under the command they go to a journal file, and the command presents them.
/// Otherwise this process presents them itself, as they come, so that a crash loses nothing.
class Reporter {
public:
  Reporter() {
    const char* folder = std::getenv(journalVariable);
    if (folder == nullptr)
      return;
    try {
      journal_.tally = writer_.emplace(folder).tally();
    } catch (const std::system_error& error) {
      printToStderr(fmt::format("clarify: process {} reports on its own, since it cannot reach the command: {}\n",
                                getpid(), printable(error.what())));
    }
  }

  Tally& tally() { return *journal_.tally; }

  /// The index of the finding's entry, if there was room for one.
  std::optional<std::size_t> add(Finding finding) {
    std::scoped_lock lock(mutex_);
    std::string cause = causeOf(finding).append(nameOf(finding.severity));
    if (auto known = entryOfCause_.find(cause); known != entryOfCause_.end()) {
      tally().counts[known->second] += finding.count;
      return known->second;
    }
    bool isNote = finding.severity == Severity::Note;
    std::size_t index = journal_.entries.size();
    Entry entry = makeEntry(std::move(finding));
    if (index >= (isNote ? maxNotes : maxEntries) || (writer_ && !writer_->append(entry))) {
      tally().lostFindings += isNote ? 0 : 1;
      return std::nullopt;
    }
    tally().counts[index] = entry.finding.count;
    journal_.entries.push_back(std::move(entry));
    entryOfCause_.emplace(std::move(cause), index);
    if (!writer_ && !isNote)
      present(Progress::Running);
    return index;
  }

  void close() {
    std::scoped_lock lock(mutex_);
    bool anythingToSay = !settings().reportPaths.empty() || settings().showNotes ||
                         (tally().lastFailure != 0 && tally().contexts != 0) || symbolizer_.has_value();
    if (writer_ || !anythingToSay)
      return;
    Report report = present(Progress::Succeeded);
    std::size_t errors = report.count(Severity::Error);
    if (errors + report.count(Severity::Warning) != 0 || settings().showNotes)
      printToStderr(formatClosingLine(report, settings(), settings().useColor()));
    if (errors != 0 && settings().errorExitCode && tally().exit == Tally::Exit::Success) {
      std::fflush(nullptr);
      _exit(*settings().errorExitCode);
    }
  }

private:
  static Entry makeEntry(Finding finding) {
    Entry entry{.finding = std::move(finding),
                .timeNanoseconds = std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1)};
    for (const Location& location : entry.finding.locations)
      entry.stacks.push_back(callStackOf(location.callSite));
    return entry;
  }

  Report present(Progress progress) {
    if (!symbolizer_)
      symbolizer_.emplace();
    Report report = gather({&journal_, 1}, progress, *symbolizer_);
    printer_.printNew(report, settings(), progress != Progress::Running);
    writeReportFiles(report, settings().reportPaths);
    return report;
  }

  std::mutex mutex_;
  Journal journal_;
  std::optional<JournalWriter> writer_;
  std::unordered_map<std::string, std::size_t> entryOfCause_;
  std::optional<Symbolizer> symbolizer_;
  FindingPrinter printer_;
};

/// Never destroyed, since workers may report until the process is gone. A forked child starts a new one.
std::atomic<Reporter*> started;
std::atomic<bool> errorSubmitted;

void recordExit(int status, void*) {
  if (Reporter* current = started)
    current->tally().exit = status == 0 ? Tally::Exit::Success : Tally::Exit::Failure;
}

Reporter& reporter() {
  if (Reporter* current = started)
    return *current;
  static std::mutex starting;
  [[maybe_unused]] static const int hooks =
      on_exit(recordExit, nullptr) + pthread_atfork(nullptr, nullptr, [] { started = nullptr; });
  std::scoped_lock lock(starting);
  if (started == nullptr)
    started = new Reporter;
  return *started;
}

[[gnu::destructor(closingPriority)]] void closeReport() {
  if (Reporter* current = started)
    current->close();
}

} // namespace

CheckSet enabledChecks() { return settings().checks; }

void submit(Finding finding) {
  if (finding.severity == Severity::Error)
    errorSubmitted = true;
  reporter().add(std::move(finding));
}

bool hasErrors() { return errorSubmitted; }

void countLaunch() { reporter().tally().launches.fetch_add(1, std::memory_order_relaxed); }

void countContext() { ++reporter().tally().contexts; }

void submitLastFailure(Finding note, bool vital) {
  if (auto index = reporter().add(std::move(note))) {
    reporter().tally().lastFailureIsVital = vital;
    reporter().tally().lastFailure = *index + 1;
  }
}

void noteProgress() { reporter().tally().lastFailure.store(0, std::memory_order_relaxed); }

} // namespace clarify::report

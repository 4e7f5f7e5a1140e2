#include "report/reporter.hpp"

#include "report/diversion.hpp"
#include "report/journal_seal.hpp"
#include "report/report_file.hpp"
#include "report/text_format.hpp"
#include "report/triage.hpp"
#include "support/clock.hpp"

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

/// The findings of this process. Under the command they go to a journal file, and the command presents them.
/// Otherwise this process presents them itself, as they come, so that a crash loses nothing.
class Reporter {
public:
  Reporter() {
    const char* folder = std::getenv(journalVariable);
    if (folder == nullptr)
      return;
    seal_ = sealIn(folder);
    try {
      journal_.tally = writer_.emplace(folder).tally();
    } catch (const std::system_error& error) {
      reportAlone(error);
    }
  }

  Tally& tally() { return *journal_.tally; }

  /// The index of the finding's entry, if there was room for one.
  std::optional<std::size_t> add(Entry entry) {
    std::scoped_lock lock(mutex_);
    const Finding& finding = entry.finding;
    std::string cause = causeOf(finding).append(nameOf(finding.severity)) + entry.notChecked + entry.ignoreComment;
    if (auto known = entryOfCause_.find(cause); known != entryOfCause_.end()) {
      tally().counts[known->second] += finding.count;
      return known->second;
    }
    bool isNote = finding.severity == Severity::Note || !entry.ignoreComment.empty();
    bool isFault = !isNote && entry.isFinding();
    std::size_t index = journal_.entries.size();
    complete(entry);
    if (index >= (isNote ? maxNotes : maxEntries)) {
      tally().lostFindings += isNote ? 0 : 1;
      return std::nullopt;
    }
    if (writer_ && !writer_->append(entry))
      reportAlone(std::system_error(errno, std::generic_category(), "cannot write in " + seal_.parent_path().string()));
    tally().counts[index] = entry.finding.count;
    if (observer_)
      observer_(entry);
    journal_.entries.push_back(std::move(entry));
    entryOfCause_.emplace(std::move(cause), index);
    if (!writer_ && isFault)
      present(Progress::Running);
    if (isFault && processSettings().haltOnError)
      haltIfFailed();
    return index;
  }

  void observe(std::function<void(const Entry&)> observer) {
    std::scoped_lock lock(mutex_);
    observer_ = std::move(observer);
  }

  void close() {
    std::scoped_lock lock(mutex_);
    bool anythingToSay = !processSettings().reportPaths.empty() || processSettings().showNotes ||
                         (tally().lastFailure != 0 && tally().contexts != 0) || symbolizer_.has_value();
    if (writer_ || !anythingToSay)
      return;
    std::optional<int> status = failureStatus(conclude(), processSettings());
    if (status && processSettings().errorExitCode && tally().exit == Tally::Exit::Success) {
      std::fflush(nullptr);
      _exit(*status);
    }
  }

private:
  void reportAlone(const std::system_error& cause) {
    // A process that has given up its rights cannot remove the seal, but may still have its tally.
    if (unlink(seal_.c_str()) != 0 && errno != ENOENT && writer_)
      ++tally().lostFindings;
    writer_.reset();
    printToStderr(fmt::format("clarify: process {} reports on its own, since it cannot reach the command: {}\n",
                              getpid(), printable(cause.what())));
  }

  static void complete(Entry& entry) {
    if (entry.timeNanoseconds == 0)
      entry.timeNanoseconds = nowNanoseconds();
    for (std::size_t index = entry.stacks.size(); index < entry.finding.locations.size(); ++index)
      entry.stacks.push_back(callStackOf(entry.finding.locations[index].callSite));
  }

  Report gatherOwn(Progress progress) {
    if (!symbolizer_) {
      symbolizer_.emplace();
      try {
        triage_ = Triage(processSettings());
      } catch (const std::runtime_error& error) {
        say(fmt::format("ignoring CLARIFY_SUPPRESSIONS: {}", error.what()));
      }
    }
    Report report = gather({&journal_, 1}, progress, *symbolizer_);
    triage_.apply(report);
    return report;
  }

  Report present(Progress progress) {
    Report report = gatherOwn(progress);
    printer_.printNew(report, processSettings(), progress != Progress::Running);
    writeReportFiles(report, processSettings());
    return report;
  }

  Report conclude() {
    Report report = present(Progress::Succeeded);
    if (report.findings.size() != report.count(Severity::Note) || !report.notChecked.empty() ||
        processSettings().showNotes)
      printToStderr(formatClosingLine(report, processSettings(), processSettings().useColor()));
    return report;
  }

  /// Other threads run on, so the program's exit handlers must not. Nor can we wait for a stream that one of them
  /// holds.
  void haltIfFailed() {
    std::optional<int> status = failureStatus(gatherOwn(Progress::Running), processSettings());
    if (!status)
      return;
    tally().halted = true;
    tally().lastFailure = 0;
    if (!writer_)
      conclude();
    if (ftrylockfile(stdout) == 0)
      std::fflush(stdout);
    _exit(*status);
  }

  std::mutex mutex_;
  Journal journal_;
  std::optional<JournalWriter> writer_;
  std::filesystem::path seal_;
  std::unordered_map<std::string, std::size_t> entryOfCause_;
  std::optional<Symbolizer> symbolizer_;
  Triage triage_;
  FindingPrinter printer_;
  std::function<void(const Entry&)> observer_;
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

CheckSet enabledChecks() { return Diversion::current() ? Diversion::current()->checks : processSettings().checks; }

void submit(Finding finding) {
  if (Diversion* diversion = Diversion::current())
    diversion->findings.push_back(std::move(finding));
  else
    submitEntry({.finding = std::move(finding)});
}

void submitNotChecked(std::string what) { submitEntry({.notChecked = std::move(what)}); }

void submitEntry(Entry entry) {
  if (entry.isFinding() && entry.finding.severity == Severity::Error)
    errorSubmitted = true;
  reporter().add(std::move(entry));
}

void observeEntries(std::function<void(const Entry&)> observer) { reporter().observe(std::move(observer)); }

bool selectLaunch(const std::string& kernel) {
  const LaunchFilter& filter = processSettings().filter;
  if (filter.selectsAll() || Diversion::current())
    return true;
  static std::atomic<std::uint64_t> candidates;
  bool selected = filter.selectsKernel(kernel) && filter.selectsLaunch(++candidates);
  countSkippedLaunches(selected ? 0 : 1);
  return selected;
}

bool hasErrors() { return errorSubmitted; }

void countLaunch() {
  if (!Diversion::current())
    reporter().tally().launches.fetch_add(1, std::memory_order_relaxed);
}

void countSkippedLaunches(std::uint64_t count) { reporter().tally().skippedLaunches += count; }

void countContext() { ++reporter().tally().contexts; }

void submitLastFailure(Finding note, bool vital) {
  if (auto index = reporter().add({.finding = std::move(note)})) {
    reporter().tally().lastFailureIsVital = vital;
    reporter().tally().lastFailure = *index + 1;
  }
}

void noteProgress() { reporter().tally().lastFailure.store(0, std::memory_order_relaxed); }

} // namespace clarify::report

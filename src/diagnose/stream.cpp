#include "diagnose/stream.hpp"

#include "diagnose/accusation.hpp"
#include "diagnose/judge.hpp"
#include "report/reporter.hpp"
#include "support/clock.hpp"

#include <fmt/core.h>

#include <chrono>
#include <csignal>
#include <deque>
#include <unordered_set>

namespace clarify::diagnose {
namespace {

using capture::Id;
using Kind = Judgement::Kind;

/// How many commands an accusation waits for a launch with the same inputs that the driver gets right.
constexpr std::uint64_t patienceCommands = 64;
constexpr std::size_t mostRememberedLaunches = 1 << 18;

constexpr std::array faultSignals{SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGFPE, SIGTRAP};
/// A driver hangs if it has taken this long, and this many times as long as our device did with every check on.
constexpr double leastHangSeconds = 5;
constexpr double hangRatio = 20;

void callUnstable(report::Finding& finding) {
  finding.check = Check::UnstableResult;
  finding.message += ", yet gets them right in another launch with the same inputs";
}

/// Takes the commands of a stream to a judge, in order.
class Session {
public:
  /// Without `submits`, it ends at the first accusation.
  Session(capture::Reader& reader, const StreamOptions& options, bool submits)
      : reader_(reader), options_(options), submits_(submits), maker_(reader) {}

  void run() {
    try {
      for (std::optional<capture::Record> record; !first && (record = reader_.next());)
        std::visit([&](auto& each) { take(std::move(each)); }, *record);
    } catch (...) {
      release(UINT64_MAX);
      throw;
    }
    release(UINT64_MAX);
    for (auto& [id, open] : open_)
      if (submits_ && open.isJudged)
        concludeUnfinished(open);
    if (submits_ && !summary_ && options_.isFile) {
      report::countContext();
      report::submitNotChecked("the rest of the run: the capture was cut short");
    }
  }

  std::optional<Accusation> first;

private:
  struct Open {
    Command command;
    bool isJudged = true;
    std::optional<Judgement> replayed;
    double replaySeconds = 0;
  };

  struct Held {
    Accusation accusation;
    std::uint64_t timeNanoseconds;
    std::uint64_t due;
  };

  void submit(report::Finding finding, std::uint64_t timeNanoseconds = 0) const {
    if (!submits_ || !report::enabledChecks().has(finding.check))
      return;
    report::Entry entry = maker_.locate(std::move(finding));
    entry.timeNanoseconds = timeNanoseconds;
    report::submitEntry(std::move(entry));
  }

  const Judgement& replay(Open& open) {
    if (!open.replayed) {
      const std::uint64_t start = nowNanoseconds();
      open.command.begin.afterHostError |= memoryIsSpoilt_;
      open.replayed = judge_.replay(open.command);
      open.replaySeconds = static_cast<double>(nowNanoseconds() - start) * 1e-9;
      for (const report::Finding& finding : open.replayed->findings)
        if (open.isJudged)
          submit(finding);
    }
    return *open.replayed;
  }

  void take(capture::Begin begin) {
    if (begin.afterHostError && hostErrorTime_ == 0)
      hostErrorTime_ = nowNanoseconds();
    Open& open = open_[begin.id];
    open.command = maker_.complete(std::move(begin));
    open.isJudged = selection_.selects(open.command);
    // The commands of several processes may be open at once in a file, so there each is replayed at its end.
    if (open.command.begin.awaitsAnswer)
      reader_.answer(open.isJudged && replay(open).isDangerous ? capture::Answer::Withhold : capture::Answer::Proceed);
  }

  void take(capture::End actual) {
    Open open = std::move(open_.extract(actual.id).mapped());
    if (open.isJudged || open.command.transfer())
      replay(open);
    else
      for (const capture::Snapshot& before : open.command.begin.before)
        judge_.skip(before.memory);
    memoryIsSpoilt_ |= open.replayed && !actual.withheld && open.replayed->isDangerous;
    if (open.isJudged && actual.status == 0)
      conclude(std::move(open), std::move(actual));
    release(++commands_);
    options_.progress(commands_);
  }

  void conclude(Open open, capture::End actual) {
    Judgement judgement = actual.withheld ? *open.replayed : judge_.compare(actual);
    const Command& command = open.command;
    // The recorder has listed programs without source.
    if (submits_ && !judgement.reason.empty() && !(command.program && !command.program->opaque.empty()))
      report::submitNotChecked(fmt::format("{}: {}", subjectOf(command), judgement.reason));
    if (submits_ && command.launch() && (judgement.inputs || judgement.kind != Kind::NotChecked))
      report::countLaunch();
    if (judgement.kind == Kind::Latitude)
      submit(judgement.findings.back());
    if (judgement.kind == Kind::Wrong) {
      const bool waits = judgement.inputs && !gotRight_.contains(*judgement.inputs);
      if (judgement.inputs && !waits)
        callUnstable(judgement.findings.back());
      held_.push_back({{std::move(open.command), std::move(actual), std::move(judgement)},
                       nowNanoseconds(),
                       commands_ + (waits ? patienceCommands : 0)});
    } else if (judgement.inputs && (judgement.kind == Kind::Agrees || judgement.kind == Kind::Latitude)) {
      noteRight(*judgement.inputs);
    }
  }

  /// The command that its process ended in.
  void concludeUnfinished(Open& open) {
    const Kind kind = replay(open).kind;
    if (open.command.launch() && kind != Kind::NotChecked)
      report::countLaunch();
    const capture::Summary ending = summary_.value_or(capture::Summary{});
    const bool crashed = open_.size() == 1 && std::ranges::count(faultSignals, ending.signal) != 0;
    const bool mayWait = std::ranges::count(open.replayed->findings, Check::Hang, &report::Finding::check) != 0;
    const bool hung = !mayWait && ending.stalledSeconds > std::max(leastHangSeconds, hangRatio * open.replaySeconds);
    if (kind == Kind::Agrees && (crashed || hung))
      submit(crashed ? describeCrash(open.command, ending.signal) : describeHang(open.command, ending.stalledSeconds));
    else if (kind != Kind::ProgramFault)
      report::submitNotChecked(
          fmt::format("{}: its process ended while the driver was running it", subjectOf(open.command)));
  }

  void noteRight(const capture::Hash& inputs) {
    if (gotRight_.size() >= mostRememberedLaunches)
      gotRight_.clear();
    if (!gotRight_.insert(inputs).second)
      return;
    for (Held& held : held_)
      if (held.accusation.judgement.inputs == inputs) {
        callUnstable(held.accusation.judgement.findings.back());
        held.due = 0;
      }
  }

  void release(std::uint64_t commands) {
    for (; !held_.empty() && held_.front().due <= commands; held_.pop_front()) {
      submit(held_.front().accusation.judgement.findings.back(), held_.front().timeNanoseconds);
      if (!submits_ && !first)
        first = std::move(held_.front().accusation);
    }
  }

  void take(capture::Release released) {
    maker_.release(released.id);
    judge_.release(released.id);
  }

  void take(const capture::Skipped& skipped) {
    for (const Id root : skipped.memory)
      judge_.skip(root);
  }

  /// The host's findings take their place in time before the first command that followed an error of the host's.
  void take(capture::Summary summary) {
    if (submits_ && summary.reached)
      report::countContext();
    if (submits_ && options_.shard.index == 0) {
      for (report::Finding& finding : summary.findings) {
        for (report::Location& location : finding.locations)
          location.callSite = report::CallSite::Unknown;
        submit(finding, hostErrorTime_);
      }
      std::ranges::for_each(summary.notChecked, report::submitNotChecked);
      report::countSkippedLaunches(summary.skippedLaunches);
    }
    summary_ = std::move(summary);
  }

  void take(const capture::Device&) const {
    if (submits_)
      report::countContext();
  }
  void take(const capture::Site&) const {}
  void take(const capture::Program&) const {}
  void take(const capture::Memory&) const {}

  capture::Reader& reader_;
  const StreamOptions& options_;
  bool submits_;
  Selection selection_{options_.isFile, options_.shard};
  CommandMaker maker_;
  Judge judge_{Judge::NewObjects::AsCreated};
  std::map<Id, Open> open_;
  std::deque<Held> held_;
  std::unordered_set<capture::Hash, capture::HashHasher> gotRight_;
  std::uint64_t commands_ = 0;
  std::uint64_t hostErrorTime_ = 0;
  bool memoryIsSpoilt_ = false; ///< The vendor has run a kernel that writes out of bounds.
  std::optional<capture::Summary> summary_;
};

} // namespace

void judgeStream(capture::Reader& reader, const StreamOptions& options) { Session(reader, options, true).run(); }

std::optional<Accusation> findAccusation(capture::Reader& reader) {
  const StreamOptions options{.isFile = true};
  Session session(reader, options, false);
  session.run();
  return std::move(session.first);
}

} // namespace clarify::diagnose

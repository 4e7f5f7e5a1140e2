#include "report/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>

namespace clarify::report {
namespace {

constexpr std::size_t maxFramesShown = 4;

Finding symbolize(const Entry& entry, Symbolizer& symbolizer) {
  Finding finding = entry.finding;
  finding.locations.clear();
  for (std::size_t index = 0; index < entry.stacks.size(); ++index) {
    const Location& location = entry.finding.locations.at(index);
    if (location.file.empty())
      appendFrames(location, symbolizer.resolve(entry.stacks[index]), finding.locations);
    else
      finding.locations.push_back(location);
  }
  return finding;
}

/// A kernel that the host has launched on garbage is not to blame for what it then does.
class SpoiltLaunches {
public:
  /// Call it with the entries of one process, in order.
  void judge(const Entry& entry, Finding& finding) {
    if (finding.blame == Blame::Host && finding.severity == Severity::Error)
      stacks_.insert(entry.stacks.begin(), entry.stacks.end());
    for (std::size_t index = 0; finding.blame == Blame::Kernel && index < entry.stacks.size(); ++index) {
      const CallStack& stack = entry.stacks[index];
      if (entry.finding.locations[index].role == launchRole && !stack.empty() && stacks_.contains(stack)) {
        finding.severity = Severity::Note;
        finding.blame = Blame::Host;
        finding.advice = "this probably follows from the host's error at the same launch; mend that first";
      }
    }
  }

private:
  std::set<CallStack> stacks_;
};

bool gaveUp(const Tally& tally, Progress program) {
  switch (tally.exit.load()) {
  case Tally::Exit::Failure: return true;
  case Tally::Exit::Success: return tally.lastFailureIsVital;
  case Tally::Exit::Unknown: return program == Progress::Failed;
  }
  return false;
}

/// The more severe account of a cause replaces the other: a note on a failed call becomes an error once the program
/// depends on it.
std::vector<Finding> merge(std::multimap<std::int64_t, Finding> byTime) {
  std::unordered_map<std::string, Finding*> causes;
  for (auto& [time, finding] : byTime) {
    auto [cause, isNew] = causes.try_emplace(causeOf(finding), &finding);
    if (isNew)
      continue;
    Finding* absorbed = &finding;
    if (finding.severity > cause->second->severity)
      std::swap(absorbed, cause->second);
    else if (finding.severity == cause->second->severity)
      cause->second->count += finding.count;
    absorbed->count = 0;
  }
  std::vector<Finding> merged;
  for (auto& [time, finding] : byTime)
    if (finding.count != 0)
      merged.push_back(std::move(finding));
  return merged;
}

void dropRepeats(std::vector<std::string>& texts) {
  std::set<std::string> seen;
  std::erase_if(texts, [&](const std::string& text) { return !seen.insert(text).second; });
}

} // namespace

void appendFrames(const Location& call, std::span<const Location> frames, std::vector<Location>& locations) {
  for (std::size_t depth = 0; depth < std::min(frames.size(), maxFramesShown); ++depth) {
    Location& frame = locations.emplace_back(frames[depth]);
    frame.role = depth == 0 ? call.role : callerRole;
    frame.label = depth == 0 ? call.label : "";
  }
}

std::size_t Report::count(Severity severity) const {
  return std::count_if(findings.begin(), findings.end(), [&](auto& finding) { return finding.severity == severity; });
}

Verdict Report::verdict() const {
  for (Severity severity : {Severity::Error, Severity::Warning})
    for (const Finding& finding : findings)
      if (finding.severity == severity && finding.blame != Blame::Nobody)
        return finding.blame == Blame::Host     ? Verdict::Host
               : finding.blame == Blame::Kernel ? Verdict::Kernel
                                                : Verdict::Driver;
  if (!reached)
    return Verdict::Unchecked;
  return notChecked.empty() ? Verdict::Clean : Verdict::Inconclusive;
}

Report gather(std::span<const Journal> journals, Progress program, Symbolizer& symbolizer) {
  Report report;
  std::multimap<std::int64_t, Finding> byTime;
  std::uint64_t lost = 0;
  for (const Journal& journal : journals) {
    const Tally& tally = *journal.tally;
    report.reached |= tally.contexts != 0;
    report.halted |= tally.halted;
    report.launches += tally.launches;
    report.skippedLaunches += tally.skippedLaunches;
    lost += tally.lostFindings;
    SpoiltLaunches spoilt;
    for (std::size_t index = 0; index < journal.entries.size(); ++index) {
      if (const Entry& entry = journal.entries[index]; !entry.isFinding()) {
        entry.notChecked.empty() ? report.unusedSuppressions.push_back(entry.ignoreComment)
                                 : report.notChecked.push_back(entry.notChecked);
        continue;
      }
      Finding finding = symbolize(journal.entries[index], symbolizer);
      finding.count = std::max<std::uint64_t>(tally.counts[index], 1);
      spoilt.judge(journal.entries[index], finding);
      if (tally.lastFailure == index + 1 && gaveUp(tally, program)) {
        finding.severity = Severity::Error;
        finding.detail = "the program gave up after this call";
      }
      byTime.emplace(journal.entries[index].timeNanoseconds, std::move(finding));
    }
  }
  report.findings = merge(std::move(byTime));
  if (report.launches == 0 && report.skippedLaunches != 0)
    report.notChecked.emplace_back("the kernels, since --kernel and --launches left out every launch");
  dropRepeats(report.notChecked);
  if (lost != 0)
    report.notChecked.push_back(fmt::format("{} more findings could not be recorded", lost));
  return report;
}

Report combine(std::vector<Report> parts) {
  Report whole;
  std::multimap<std::int64_t, Finding> inOrder;
  std::unordered_map<std::string, std::size_t> suppressedOfCause;
  for (Report& part : parts) {
    whole.reached |= part.reached;
    whole.launches += part.launches;
    whole.skippedLaunches += part.skippedLaunches;
    std::ranges::move(part.notChecked, std::back_inserter(whole.notChecked));
    std::ranges::move(part.unusedSuppressions, std::back_inserter(whole.unusedSuppressions));
    for (Finding& finding : part.findings)
      inOrder.emplace(inOrder.size(), std::move(finding));
    for (Suppressed& suppressed : part.suppressed) {
      auto [known, isNew] = suppressedOfCause.try_emplace(causeOf(suppressed.finding), whole.suppressed.size());
      if (isNew)
        whole.suppressed.push_back(std::move(suppressed));
      else
        whole.suppressed[known->second].finding.count += suppressed.finding.count;
    }
  }
  whole.findings = merge(std::move(inOrder));
  dropRepeats(whole.notChecked);
  return whole;
}

std::string_view headlineOf(const Finding& finding) {
  return std::string_view(finding.message).substr(0, finding.message.find('\n'));
}

std::string causeOf(const Finding& finding) {
  std::string cause = fmt::format("{}\n{}\n", static_cast<int>(finding.check), finding.kernel);
  if (finding.locations.empty())
    return cause + finding.message;
  const Location& place = finding.locations.front();
  // Without a line, one function may hold many causes.
  bool vague = place.line == 0 && place.callSite == CallSite::Unknown;
  return cause + fmt::format("{}\n{}:{}:{}\n{}", place.file, place.line, place.column,
                             static_cast<std::uint32_t>(place.callSite), vague ? finding.message : place.text);
}

std::string_view nameOf(Severity severity) {
  return std::array{"note", "warning", "error"}.at(static_cast<std::size_t>(severity));
}

std::string_view nameOf(Blame blame) {
  return std::array{"nobody", "host", "kernel", "driver"}.at(static_cast<std::size_t>(blame));
}

std::string_view nameOf(Verdict verdict) {
  return std::array{"host", "kernel", "driver", "clean", "inconclusive", "unchecked"}.at(
      static_cast<std::size_t>(verdict));
}

} // namespace clarify::report

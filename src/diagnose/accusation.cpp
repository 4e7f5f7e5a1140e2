#include "diagnose/accusation.hpp"

#include "diagnose/pattern.hpp"
#include "report/report.hpp"
#include "report/signal_name.hpp"
#include "support/volume.hpp"

#include <fmt/core.h>

#include <cmath>

namespace clarify::diagnose {
namespace {

constexpr std::size_t mostSamples = 8;
constexpr std::size_t mostDifferences = 4;

/// What a root, or the host's end, held before the command. Empty if that is not known.
std::vector<std::byte> bytesBefore(const Command& command, capture::Id root) {
  const auto snapshot = std::ranges::find(command.begin.before, root, &capture::Snapshot::memory);
  return (snapshot != command.begin.before.end() ? snapshot->contents : command.begin.host).bytes();
}

report::Difference describe(const Mismatch& mismatch, std::span<const std::byte> before) {
  const View& view = mismatch.view();
  std::vector<bool> wrong(volume(view.extent));
  report::Difference difference{view.name, view.element.name, wrong.size()};
  bool areUnchanged = !before.empty();
  bool areZero = true;
  std::optional<const compiler::Field*> onlyField;
  mismatch.forEach([&](const Mismatch::Pair& pair) {
    const View::Position position = view.locate(pair.offsetBytes);
    difference.wrongElements += wrong[position.element] ? 0 : 1;
    wrong[position.element] = true;
    areUnchanged = areUnchanged && Scalar::at(&before[pair.offsetBytes], pair.actual.type).bits == pair.actual.bits;
    areZero &= pair.actual.bits == 0;
    onlyField = onlyField.value_or(position.field) == position.field ? position.field : nullptr;
    if (difference.samples.size() < mostSamples)
      difference.samples.push_back({view.spell(position), pair.expected.spell(), pair.actual.spell()});
    return true;
  });

  difference.pattern = describePattern(wrong, view.extent, view.noun);
  if (const compiler::Field* field = onlyField.value_or(nullptr); field && view.element.fields.size() > 1)
    difference.pattern += ", only in " + field->name;
  if (areZero || areUnchanged)
    difference.pattern += areUnchanged ? "; left as before the command" : "; set to zero";
  difference.map = drawPattern(wrong, view.extent, view.noun);
  return difference;
}

/// A wrong float is many times its latitude away, so half of the way there is still out of any correct device's reach.
double toleranceOf(const Mismatch::Pair& pair) {
  if (!pair.expected.type.isFloat())
    return 0;
  const double distance = std::abs(pair.actual.value() - pair.expected.value());
  return std::isfinite(distance) ? distance / 2 : std::numeric_limits<float>::max();
}

report::Finding complete(const Command& command, report::Finding finding) {
  const capture::Device& device = *command.device;
  finding.driver = fmt::format("{}, driver {} ({}, {})", device.name, device.driverVersion, device.platformName,
                               device.platformVersion);
  if (const capture::Launch* launch = command.launch())
    finding.kernel = launch->kernel;
  finding.locations.push_back(
      {.role = std::string(command.launch() ? report::launchRole : "call"), .callSite = command.callSite});
  return finding;
}

} // namespace

void accuse(const Command& command, std::span<const Mismatch> mismatches, report::Finding finding,
            Judgement& judgement) {
  for (const Mismatch& mismatch : mismatches) {
    if (mismatch.count() == 0 || finding.differences.size() == mostDifferences)
      continue;
    finding.differences.push_back(describe(mismatch, bytesBefore(command, mismatch.view().root)));
    mismatch.forEach([&](const Mismatch::Pair& pair) {
      if (judgement.wrong.size() < Judgement::mostWrongValues)
        judgement.wrong.push_back({mismatch.view().root, pair.offsetBytes, pair.expected.type, pair.expected.bits,
                                   pair.actual.bits, toleranceOf(pair)});
      return judgement.wrong.size() < Judgement::mostWrongValues;
    });
  }
  finding.blame = report::Blame::Driver;
  finding.advice = "`clarify record` and then `clarify reduce` write a small reproducer and a report for the vendor";
  judgement.kind = Judgement::Kind::Wrong;
  judgement.findings.push_back(complete(command, std::move(finding)));
}

report::Finding describeCrash(const Command& command, int signal) {
  return complete(command,
                  {.check = command.launch() ? Check::WrongResult : Check::WrongTransfer,
                   .blame = report::Blame::Driver,
                   .message = fmt::format("the driver crashed in {}", subjectOf(command)),
                   .detail = fmt::format("{}; the same command runs without a fault on Clarify's device",
                                         report::signalName(signal)),
                   .advice = "if another thread of the program's may have raised the signal, `clarify record` and then "
                             "`clarify replay --on PLATFORM` run the command alone"});
}

report::Finding describeHang(const Command& command, double seconds) {
  return complete(
      command,
      {.check = Check::Hang,
       .severity = report::Severity::Warning,
       .blame = report::Blame::Driver,
       .message = fmt::format("the driver seems to hang in {}", subjectOf(command)),
       .detail = fmt::format("it was stopped after {:.0f} s; the same command ends without a fault on Clarify's device",
                             seconds)});
}

void noteLatitude(const Command& command, const std::string& reason, Judgement& judgement) {
  judgement.kind = Judgement::Kind::Latitude;
  judgement.findings.push_back(
      complete(command, {.check = Check::FloatLatitude,
                         .severity = report::Severity::Note,
                         .blame = report::Blame::Nobody,
                         .message = fmt::format("the results of {} differ from Clarify's as the specification allows",
                                                subjectOf(command)),
                         .detail = reason}));
}

std::string subjectOf(const Command& command) {
  return command.launch() ? fmt::format("kernel `{}`", command.launch()->kernel) : command.begin.function;
}

} // namespace clarify::diagnose

#include "diagnose/reduce/trial.hpp"

#include "diagnose/judge.hpp"
#include "diagnose/reduce/command_steps.hpp"
#include "diagnose/vendor.hpp"
#include "report/error_name.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace clarify::reduce {
namespace {

using diagnose::Command;
using diagnose::Judgement;
using Kind = Child::Result::Kind;
using namespace std::chrono_literals;

/// For a bug that one run does not show.
constexpr unsigned manyRuns = 50;

/// What cutting text can introduce, and a check at run time cannot see.
constexpr std::array undefinedByWarning = {"return-type",         "unsequenced",         "uninitialized",
                                           "int-conversion",      "implicit-int",        "incompatible-pointer-types",
                                           "pointer-to-int-cast", "unused-value",        "pointer-integer-compare",
                                           "literal-conversion",  "missing-declarations"};

/// No check reports a mere copy, but a vendor would not look further.
Remark copiesUnset() {
  return {Check::Uninitialized, report::Severity::Note,
          "uninitialised bytes are copied to a buffer, and are not compared"};
}

Command withWarningsAsErrors(Command command) {
  std::string pragmas;
  for (const char* warning : undefinedByWarning)
    pragmas += fmt::format("#pragma clang diagnostic error \"-W{}\"\n", warning);
  for (std::size_t unit = 0; command.program && unit < command.program->units.size(); unit++)
    editUnit(command, unit).source.insert(0, pragmas);
  return command;
}

bool haveSameBytes(const capture::End& one, const capture::End& other) {
  return one.status == other.status && one.host == other.host &&
         std::ranges::equal(one.after, other.after, {}, &capture::Snapshot::contents, &capture::Snapshot::contents);
}

Screening replayAlone(const Command& command) {
  diagnose::Judge judge;
  const Judgement& judgement = judge.replay(command);
  if (judgement.kind == Judgement::Kind::Agrees) {
    Screening screening{.remarks = remarksOf(judgement), .expected = judge.expected()};
    if (judge.leavesGaps())
      screening.remarks.insert(copiesUnset());
    return screening;
  }
  auto error = std::ranges::find(judgement.findings, report::Severity::Error, &report::Finding::severity);
  return {.objection =
              error != judgement.findings.end() ? "it has a fault of its own: " + error->message : judgement.reason};
}

/// Runs nothing if the command was screened for another size of sub-group.
Outputs runOnVendor(const std::string& platform, const Command& command, unsigned runs) {
  diagnose::Vendor vendor(platform);
  Outputs outputs;
  if (const capture::Launch* launch = command.launch()) {
    outputs.subGroupSize = vendor.subGroupSize(command);
    if (outputs.subGroupSize != launch->subGroupSize)
      return outputs;
  }
  for (unsigned run = 1; run <= runs; run++) {
    capture::End end = vendor.run(command);
    auto same = std::ranges::find_if(outputs.distinct, [&](auto& known) { return haveSameBytes(known.first, end); });
    (same != outputs.distinct.end() ? *same : outputs.distinct.emplace_back(end, std::set<unsigned>()))
        .second.insert(run);
  }
  return outputs;
}

std::optional<Evidence> compareAll(const Command& command, const Outputs& outputs) {
  std::optional<Evidence> evidence;
  for (const auto& [end, runs] : outputs.distinct) {
    diagnose::Judge judge;
    judge.replay(command);
    Judgement judgement = judge.compare(end);
    if (judgement.kind != Judgement::Kind::Wrong)
      continue;
    if (!evidence) {
      evidence = evidenceOf(command, end, judgement);
      evidence->wrongRuns.clear();
    }
    evidence->wrongRuns.insert(runs.begin(), runs.end());
  }
  return evidence;
}

} // namespace

Screening Trial::screen(const Command& command) const {
  Child::Result result = Child::run(
      [&] { return pack(replayAlone(strict_ ? withWarningsAsErrors(command) : command)); }, ourLimits_, meanwhile_);
  ourTime_ = result.processorTime;
  if (result.kind != Kind::Returned)
    return {.objection = "Clarify's device does not finish it"};
  return unpack<Screening>(result.text);
}

std::optional<Evidence> Trial::judge(const Command& command, const Outputs& outputs) const {
  // The command is known to end, but finding the latitude of its floats runs it many times.
  Child::Result result = Child::run([&] { return pack(compareAll(command, outputs)); }, {}, meanwhile_);
  return result.kind == Kind::Returned ? unpack<std::optional<Evidence>>(result.text) : std::nullopt;
}

std::optional<Evidence> Trial::attempt(Command& command, unsigned runs,
                                       const std::function<bool(const Screening&)>& admit,
                                       const Evidence& known) const {
  Screening screening;
  Outputs outputs;
  for (int round = 0; round < 2 && outputs.distinct.empty(); round++) {
    auto* launch = std::get_if<capture::Launch>(&command.begin.work);
    if (round > 0 && launch != nullptr)
      launch->subGroupSize = outputs.subGroupSize;
    screening = screen(command);
    if (!admit(screening))
      return std::nullopt;
    Child::Result result =
        Child::run([&] { return pack(runOnVendor(platform_, command, runs)); }, vendorLimits_, meanwhile_);
    vendorTime_ = result.realTime;
    if (result.kind == Kind::Died || result.kind == Kind::TimedOut)
      return Evidence{.symptom = result.kind == Kind::Died ? Symptom::Crash : Symptom::Hang,
                      .signal = result.signal,
                      .runs = runs,
                      .remarks = screening.remarks,
                      .subGroupSize = launch != nullptr ? launch->subGroupSize : 0};
    outputs = unpack<Outputs>(result.value("the driver"));
  }
  vendorStatus_ = outputs.distinct.empty() ? 0 : outputs.distinct.front().first.status;
  std::erase_if(outputs.distinct, [&](const auto& output) {
    return output.first.status != 0 || haveSameBytes(output.first, screening.expected);
  });
  if (outputs.distinct.empty())
    return std::nullopt;
  std::string bothSides = pack(Screening{.expected = screening.expected}) + pack(outputs);
  capture::Hash hash = capture::hashOf(std::as_bytes(std::span(bothSides)));
  // The same bytes are no longer wrong if they are now uninitialised, or may follow from the driver's local size.
  bool mayBeExcused = screening.remarks.contains(copiesUnset()) || (command.launch() && !command.launch()->local);
  std::optional<Evidence> evidence = hash == known.outputs && !mayBeExcused ? known : judge(command, outputs);
  if (evidence) {
    evidence->runs = runs;
    evidence->remarks = screening.remarks;
    evidence->outputs = hash;
  }
  return evidence;
}

Evidence Trial::calibrate(Command command, const Evidence& recorded, std::function<void()> meanwhile) {
  meanwhile_ = std::move(meanwhile);
  auto admit = [&](const Screening& screening) {
    if (screening.objection)
      throw std::runtime_error(fmt::format("the command cannot be judged alone: {}", *screening.objection));
    vendorLimits_.realTime = hangLimit + 100 * ourTime_;
    return true;
  };
  for (unsigned runs : {recorded.runs, manyRuns}) {
    std::optional<Evidence> evidence = attempt(command, runs, admit, {});
    if (vendorStatus_ != 0)
      throw std::runtime_error(fmt::format("the driver refuses the command with {}", report::errorName(vendorStatus_)));
    if (!evidence)
      continue;
    ourLimits_ = {.processorTime = 500ms + 3 * ourTime_, .realTime = 60s + 30 * ourTime_};
    vendorLimits_.realTime = hangLimit + 10 * vendorTime_;
    meanwhile_ = nullptr;
    return *evidence;
  }
  throw NotReproduced(fmt::format("the command ran rightly {} times on that platform", manyRuns));
}

void Trial::becomeStrictIfClean(const Command& command) {
  if (strict_ || !command.program)
    return;
  strict_ = true;
  strict_ = !screen(command).objection;
}

std::optional<Evidence> Trial::run(Command candidate, const Evidence& best) const {
  std::optional<Evidence> evidence = attempt(
      candidate, best.runs,
      [&](const Screening& screening) {
        return !screening.objection && std::ranges::includes(best.remarks, screening.remarks, std::less());
      },
      best);
  return evidence && evidence->symptom == best.symptom && evidence->signal == best.signal ? evidence : std::nullopt;
}

} // namespace clarify::reduce

#include "diagnose/judge.hpp"

#include "diagnose/launch_replay.hpp"
#include "diagnose/transfer_replay.hpp"
#include "report/check_names.hpp"
#include "report/diversion.hpp"
#include "report/settings.hpp"

#include <CL/cl.h>

#include <set>

namespace clarify::diagnose {
namespace {

using capture::Id;
using Kind = Judgement::Kind;

/// A fault that the user does not want to hear of still acquits the driver, and a stranger's kernel needs its bounds.
CheckSet everyCheck() {
  CheckSet checks = availableChecks();
  if (report::processSettings().checks.has(Check::NonFiniteAnywhere))
    checks.add(Check::NonFiniteAnywhere);
  return checks;
}

bool isError(const report::Finding& finding) { return finding.severity == report::Severity::Error; }

bool isSureHang(const report::Finding& finding) {
  return finding.check == Check::Hang && finding.severity != report::Severity::Warning;
}

/// The host writes SVM without any command.
bool isCreatedFilled(const capture::Memory& memory) {
  return memory.svmAddress != 0 || (memory.flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)) != 0;
}

} // namespace

struct Judge::State {
  void run();
  void loadInputs();
  BuiltProgram& program();
  /// Calls `step`, and notes why if that gives up.
  void attempt(const std::function<void()>& step);
  bool readsAny(const std::set<Id>& roots) const;
  void spreadTaint(std::set<Id>& roots, bool isTainted) const;

  NewObjects newObjects;
  Replicas allReplicas;
  std::map<Id, std::variant<std::unique_ptr<BuiltProgram>, Unjudgeable>> programs;
  std::set<Id> skippedRoots;
  bool skippedAny = false;
  std::set<Id> spoiltByProgram;
  std::set<Id> spoiltByDriver;

  Command command;
  Replicas replicas;
  std::unique_ptr<Replay> replay;
  Judgement judgement;
};

void Judge::State::loadInputs() {
  for (const auto& [root, contents] : command.begin.before) {
    std::shared_ptr<Replica>& replica = allReplicas[root];
    if (!replica) {
      const capture::Memory& memory = command.memory.at(root);
      replica =
          std::make_shared<Replica>(memory.sizeBytes, newObjects == NewObjects::Initialized || isCreatedFilled(memory));
    }
    if (skippedRoots.erase(root) != 0)
      replica->shadow().markWritten(replica->data(), replica->bytes().size());
    replica->load(contents);
    replicas[root] = replica;
  }
}

BuiltProgram& Judge::State::program() {
  const auto [entry, isNew] =
      programs.try_emplace(command.program->id, Unjudgeable("there was not enough memory to build it"));
  try {
    if (isNew)
      entry->second = std::make_unique<BuiltProgram>(*command.program, *command.device);
  } catch (const Unjudgeable& failure) {
    entry->second = failure;
  }
  if (const auto* failure = std::get_if<Unjudgeable>(&entry->second))
    throw *failure;
  BuiltProgram& built = *std::get<0>(entry->second);
  if (built.hasVariables() && (skippedAny || newObjects == NewObjects::Initialized))
    throw Unjudgeable("its program has variables, which launches that were not replayed may have changed");
  return built;
}

void Judge::State::attempt(const std::function<void()>& step) {
  try {
    return step();
  } catch (const Unjudgeable& failure) {
    judgement.reason = failure.what();
  } catch (const std::bad_alloc&) {
    judgement.reason = "there is not enough memory to replay it";
  }
  judgement.kind = Kind::NotChecked;
}

bool Judge::State::readsAny(const std::set<Id>& roots) const {
  if (const capture::Transfer* transfer = command.transfer())
    return transfer->source.memory != 0 && roots.contains(rootOf(*command.ends().source));
  return std::ranges::any_of(command.begin.before, [&](const auto& before) { return roots.contains(before.memory); });
}

void Judge::State::spreadTaint(std::set<Id>& roots, bool isTainted) const {
  for (const Id root : replay ? replay->outputs() : std::vector<Id>{}) {
    const auto rows = command.transfer() ? destinationRowsOf(*command.transfer(), command.ends()) : std::nullopt;
    if (isTainted)
      roots.insert(root);
    else if (rows && rows->rowBytes * rows->rows * rows->slices == command.memory.at(root).sizeBytes)
      roots.erase(root);
  }
}

void Judge::State::run() {
  report::Diversion found(everyCheck());
  attempt([&] {
    loadInputs();
    replay = command.launch() ? replayLaunch(command, replicas, program()) : replayTransfer(command, replicas);
    replay->run();
    judgement.inputs = replay->inputs();
  });
  judgement.findings = std::move(found.findings);
  judgement.isDangerous = found.wroteOutOfBounds || std::ranges::any_of(judgement.findings, isSureHang);
  if (judgement.kind == Kind::NotChecked)
    for (const capture::Snapshot& before : command.begin.before)
      skippedRoots.insert(before.memory);

  const bool hasError = std::ranges::any_of(judgement.findings, isError);
  const bool followsDriver = readsAny(spoiltByDriver);
  const bool followsProgram = readsAny(spoiltByProgram);
  for (report::Finding& finding : judgement.findings)
    if (followsDriver && finding.severity != report::Severity::Note) {
      finding.severity = report::Severity::Note;
      finding.advice = "this may follow from the driver's wrong results in the command's inputs";
    }
  spreadTaint(spoiltByDriver, followsDriver);
  spreadTaint(spoiltByProgram, hasError || followsProgram);
  if (hasError || (judgement.kind == Kind::Agrees && (command.begin.afterHostError || followsProgram)))
    judgement.kind = Kind::ProgramFault;
  if (hasError)
    judgement.reason.clear();
}

Judge::Judge(NewObjects newObjects) : state_(std::make_unique<State>()) { state_->newObjects = newObjects; }

Judge::~Judge() = default;

const Judgement& Judge::replay(Command command) {
  state_->replay.reset();
  state_->replicas.clear();
  state_->command = std::move(command);
  state_->judgement = {};
  state_->run();
  return state_->judgement;
}

capture::End Judge::expected() const {
  capture::End end{.id = state_->command.begin.id};
  for (const capture::Snapshot& before : state_->command.begin.before)
    end.after.push_back({before.memory, capture::Contents::of(state_->replicas.at(before.memory)->bytes())});
  end.host = capture::Contents::of(state_->replay ? state_->replay->hostBytes() : std::vector<std::byte>{});
  return end;
}

bool Judge::leavesGaps() const {
  return std::ranges::any_of(state_->replicas, [](const auto& replica) { return replica.second->gaps() != nullptr; });
}

Judgement Judge::compare(const capture::End& actual) {
  State& state = *state_;
  // The fault itself may be suppressed, and the run must not then be called clean.
  if (state.judgement.kind == Kind::ProgramFault && !state.replay->equals(actual))
    state.judgement.reason = "its results differ from Clarify's, which a fault of the program's may explain";
  if (state.judgement.kind == Kind::Agrees)
    state.attempt([&] {
      if (!state.replay->equals(actual))
        state.replay->examine(actual, state.judgement);
    });
  if (state.judgement.kind == Kind::Wrong ||
      (state.judgement.kind == Kind::NotChecked && state.judgement.reason.empty()))
    state.spreadTaint(state.spoiltByDriver, true);
  return state.judgement;
}

void Judge::skip(Id root) {
  state_->skippedRoots.insert(root);
  state_->skippedAny = true;
}

void Judge::release(Id id) {
  state_->allReplicas.erase(id);
  for (std::set<Id>* roots : {&state_->skippedRoots, &state_->spoiltByProgram, &state_->spoiltByDriver})
    roots->erase(id);
  if (state_->command.program && state_->command.program->id == id)
    state_->replay.reset();
  state_->programs.erase(id);
}

} // namespace clarify::diagnose

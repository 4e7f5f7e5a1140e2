#include "runtime/launch/launch.hpp"

#include "report/reporter.hpp"
#include "report/suppressions.hpp"
#include "runtime/buffer_shadow.hpp"
#include "runtime/concurrency/monitor.hpp"
#include "runtime/inspect/launch_inspector.hpp"
#include "runtime/launch/dispatch.hpp"
#include "runtime/launch/findings.hpp"
#include "runtime/per_thread.hpp"
#include "support/clock.hpp"
#include "support/volume.hpp"

#include <stdexcept>

namespace clarify::runtime {
namespace {

/// What a launch without checks may write counts as initialised, since its stores are not followed.
Launch withoutShadows(Launch launch, const compiler::KernelInfo& kernel) {
  const auto detach = [](MemoryArgument& memory, bool mayWrite) {
    if (memory.shadow && mayWrite)
      memory.shadow->markWritten(memory.base, memory.sizeBytes);
    memory.shadow = nullptr;
  };
  for (std::size_t i = 0; i < launch.arguments.size(); ++i)
    if (auto* memory = std::get_if<MemoryArgument>(&launch.arguments[i]))
      detach(*memory, kernel.parameters[i].access != compiler::ImageAccess::ReadOnly);
  for (MemoryArgument& memory : launch.indirect)
    detach(memory, true);
  return launch;
}

bool hasMisalignedStore(const compiler::KernelCode& code, const Faults& faults) {
  return std::ranges::any_of(faults.tests, [&](const auto& test) {
    const compiler::Site& site = code.sites[test.first];
    return site.kind == compiler::Site::Kind::Misaligned && site.writes;
  });
}

/// The code for a launch, and those who want to hear how it went.
struct Choice {
  std::shared_ptr<const KernelVariant> variant;
  std::optional<CleanLaunches::Candidate> candidate;
  std::shared_ptr<const KernelVariant> contested; ///< `variant`, or the one whose rival it is.

  bool isTimed() const { return candidate || contested; }
  void learn(const NdRange& range, std::uint64_t nanoseconds, bool wasClean) {
    const float seconds = 1e-9F * static_cast<float>(nanoseconds);
    if (candidate && wasClean)
      candidate->noteClean(seconds);
    if (contested)
      contested->contest.record(variant != contested, seconds, static_cast<float>(volume(range.global)),
                                contested->code.compileSeconds);
  }
};

} // namespace

struct Executable::State {
  State(std::shared_ptr<const compiler::Module> built, unsigned number)
      : module(std::move(built)), number(number), variants(*module) {}

  void initializeVariables();
  void economize(const Launch& launch, compiler::Specialization& facts, Choice& choice);
  void run(const Launch& launch, bool isChecked);

  struct alignas(limits::baseAlignmentBytes) DataBlock {
    std::array<std::byte, limits::baseAlignmentBytes> bytes;
  };

  std::shared_ptr<const compiler::Module> module;
  unsigned number;
  KernelVariants variants;
  std::mutex dataMutex;
  std::vector<DataBlock> data;
  bool initialized = false;
};

void Executable::State::initializeVariables() {
  const std::scoped_lock lock(dataMutex);
  if (initialized)
    return;
  data.resize(module->programDataBytes / sizeof(DataBlock) + 1);
  run({.kernelIndex = static_cast<unsigned>(module->kernels.size())}, false);
  initialized = true;
}

/// Looks for cheaper code than `choice.variant`, by what earlier launches have shown.
void Executable::State::economize(const Launch& launch, compiler::Specialization& facts, Choice& choice) {
  if (choice.variant->code.concurrency.steering) {
    choice.candidate.emplace(choice.variant->cleanLaunches, launch, choice.variant->code, facts);
    if (!choice.candidate->needsNoShadow())
      return;
    choice.candidate.reset();
    facts.checks.remove(Check::DataRace);
    facts.refutedClaims = 0;
    choice.variant = variants.find(launch, facts);
  }
  if (choice.variant->code.rivalGang.lanes == 0 || choice.variant->code.isDraft)
    return;
  choice.contested = choice.variant;
  if (choice.contested->contest.isRivalsTurn())
    if (auto rival = variants.findRival(launch, *choice.contested, facts))
      choice.variant = std::move(rival);
}

void Executable::State::run(const Launch& launch, bool isChecked) {
  auto& facts = perThread<compiler::Specialization>();
  ValueChecks values(launch,
                     launch.kernelIndex < module->kernels.size() ? &module->kernels[launch.kernelIndex] : nullptr);
  std::optional<Monitor> monitor;
  const auto inspector = isChecked ? LaunchInspector::of(launch, *module, number) : nullptr;
  for (unsigned edges = 0; edges < 1U << launch.range.dimensions; ++edges) {
    const RangePart part = rangePart(launch.range, edges);
    if (std::ranges::count(part.groupCount, 0) > 0)
      continue;
    specialize(launch, part, facts);
    const bool isWholeRange = facts.uniformGroups;
    if (!isChecked)
      facts.checks = {};
    facts.inspection = {};
    if (inspector)
      inspector->prepare(facts);
    values.prepare(facts);
    Choice choice{variants.find(launch, facts)};
    const bool isOnlyPart = isWholeRange || !choice.variant->code.dependsOnLocalSize;
    if (isOnlyPart && !inspector)
      economize(launch, facts, choice);
    const KernelVariant& variant = *choice.variant;
    if (variant.code.concurrency.usesFrame && !(monitor && monitor->suits(variant.code)))
      monitor.emplace(launch, choice.variant);
    values.openShadows(variant, isOnlyPart);

    const Dispatch dispatch{
        launch,         variant, values, part, std::as_writable_bytes(std::span(data)), monitor ? &*monitor : nullptr,
        inspector.get()};
    const std::uint64_t start = choice.isTimed() ? nowNanoseconds() : 0;
    const Faults faults = dispatch.run();
    const bool faulted = !faults.tests.empty() || !faults.barriers.empty();
    if (choice.isTimed())
      choice.learn(launch.range, nowNanoseconds() - start, !faulted && (!monitor || monitor->sawNothing()));

    // A misaligned store writes other bytes than its records say.
    if (monitor && !hasMisalignedStore(variant.code, faults))
      values.markUnreached(monitor->shadow());
    if (inspector)
      inspector->finish(dispatch);
    if (faulted)
      reportFaults({dispatch, *module, number}, faults);
    if (monitor)
      monitor->report({dispatch, *module, number}, faults);
    reportUninitialized({dispatch, *module, number}, faults);
    if (monitor && monitor->hasEnded())
      throw std::runtime_error("kernel `" + module->kernels[launch.kernelIndex].name + "` was ended because it hangs");
    if (isOnlyPart)
      break;
  }
  values.shrinkShadows();
}

Executable::Executable(std::shared_ptr<const compiler::Module> module, unsigned number)
    : state_(std::make_unique<State>(std::move(module), number)) {
  for (const compiler::SourceFile& source : state_->module->sources)
    report::submitIgnoreComments(source.text);
}

Executable::~Executable() = default;

std::string Executable::vectorizationLog() { return state_->variants.describe(); }

void Executable::run(const Launch& launch) {
  if (state_->module->programDataBytes > 0)
    state_->initializeVariables();
  const compiler::KernelInfo& kernel = state_->module->kernels[launch.kernelIndex];
  if (!report::selectLaunch(kernel.name))
    return state_->run(withoutShadows(launch, kernel), false);
  report::countLaunch();
  state_->run(launch, true);
}

} // namespace clarify::runtime

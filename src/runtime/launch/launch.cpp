#include "runtime/launch/launch.hpp"

#include "report/reporter.hpp"
#include "report/suppressions.hpp"
#include "runtime/buffer_shadow.hpp"
#include "runtime/concurrency/monitor.hpp"
#include "runtime/inspect/launch_inspector.hpp"
#include "runtime/launch/dispatch.hpp"
#include "runtime/launch/findings.hpp"
#include "runtime/per_thread.hpp"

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

} // namespace

struct Executable::State {
  State(std::shared_ptr<const compiler::Module> built, unsigned number)
      : module(std::move(built)), number(number), variants(*module) {}

  void initializeVariables();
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
    std::shared_ptr<const KernelVariant> variant = variants.find(launch, facts);
    const bool isLastPart = isWholeRange || !variant->code.dependsOnLocalSize;
    std::optional<CleanLaunches::Candidate> candidate;
    if (isLastPart && variant->code.concurrency.steering && !inspector)
      candidate.emplace(variant->cleanLaunches, launch, variant->code, facts);
    if (candidate && candidate->needsNoShadow()) {
      candidate.reset();
      facts.checks.remove(Check::DataRace);
      facts.refutedClaims = 0;
      variant = variants.find(launch, facts);
    }
    if (variant->code.concurrency.usesFrame && !(monitor && monitor->suits(variant->code)))
      monitor.emplace(launch, variant);
    const Dispatch dispatch{
        launch,         *variant, values, part, std::as_writable_bytes(std::span(data)), monitor ? &*monitor : nullptr,
        inspector.get()};
    const Faults faults = dispatch.run();
    if (inspector)
      inspector->finish(dispatch);
    if (!faults.tests.empty() || !faults.barriers.empty())
      reportFaults({dispatch, *module, number}, faults);
    else if (candidate && monitor->sawNothing())
      candidate->noteClean();
    if (monitor)
      monitor->report({dispatch, *module, number}, faults);
    reportUninitialized({dispatch, *module, number}, faults);
    if (isLastPart)
      break;
  }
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

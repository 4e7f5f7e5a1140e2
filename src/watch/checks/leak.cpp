#include "watch/checks/leak.hpp"

#include "report/reporter.hpp"
#include "watch/complaint.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <map>
#include <utility>

namespace clarify::watch::leak {
namespace {

/// Setting up may make many objects too, but not in this many steps.
constexpr std::uint64_t growingSteps = 200;
constexpr std::uint64_t growingEvents = 1000;

/// The objects of one kind that one line has made.
struct Population {
  std::uint64_t live = 0;
  std::uint64_t peak = 0;
  std::uint64_t stepsOfGrowth = 0;
  std::uint64_t stepOfPeak = 0;
};

/// Devices are not counted, so their kind stands for SVM blocks here.
constexpr Kind svmBlock = Kind::Device;

[[clang::no_destroy]] std::map<std::pair<CallSite, Kind>, Population> populations;
std::uint64_t step = 1;
pid_t owner = 0; ///< A forked child does not answer for its parent's objects.

bool counts(const Handle& handle) { return handle.kind != Kind::Device && isOn(Check::Leak); }

const char* releaseFunction(Kind kind) {
  switch (kind) {
  case svmBlock: return "clSVMFree";
  case Kind::Context: return "clReleaseContext";
  case Kind::Queue: return "clReleaseCommandQueue";
  case Kind::Memory: return "clReleaseMemObject";
  case Kind::Sampler: return "clReleaseSampler";
  case Kind::Program: return "clReleaseProgram";
  case Kind::Kernel: return "clReleaseKernel";
  default: return "clReleaseEvent";
  }
}

[[gnu::destructor(report::closingPriority + 1)]] void reportAtExit() {
  if (owner != getpid() || Lock::heldByThisThread())
    return;
  Lock lock;
  for (const auto& [origin, population] : populations) {
    auto [site, kind] = origin;
    if (population.live == 0)
      continue;
    bool grows = (population.stepsOfGrowth >= growingSteps && population.live >= growingSteps) ||
                 (kind == Kind::Event && population.live >= growingEvents);
    complain({.check = Check::Leak,
              .severity = grows ? Severity::Warning : Severity::Note,
              .count = population.live,
              .message = fmt::format(
                  fmt::runtime(grows ? "the {}s made here are never released, and their number keeps growing"
                                     : "the {} made here is never released"),
                  kind == svmBlock ? "SVM block" : nounFor(kind)),
              .advice = fmt::format("call {} when it is no longer needed{}", releaseFunction(kind),
                                    kind == Kind::Event ? ", or pass NULL to ask for no event" : ""),
              .locations = {at("created", site)}});
  }
}

void add(CallSite site, Kind kind) {
  owner = owner != 0 ? owner : getpid();
  Population& population = populations[{site, kind}];
  if (++population.live <= population.peak)
    return;
  population.peak = population.live;
  population.stepsOfGrowth += std::exchange(population.stepOfPeak, step) != step ? 1 : 0;
}

} // namespace

void onCreated(const Handle& handle) {
  if (counts(handle))
    add(handle.created, handle.kind);
}

void onSvmAllocated(const Storage& block) { add(block.created, svmBlock); }

void onSvmFreed(const Storage& block) { --populations[{block.created, svmBlock}].live; }

void onReleased(const Handle& handle) {
  if (counts(handle))
    --populations[{handle.created, handle.kind}].live;
}

void onStep() { ++step; }

} // namespace clarify::watch::leak

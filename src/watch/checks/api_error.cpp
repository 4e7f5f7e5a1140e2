#include "watch/checks/api_error.hpp"

#include "report/error_name.hpp"
#include "report/reporter.hpp"
#include "watch/complaint.hpp"
#include "watch/host/fingerprint.hpp"
#include "watch/host/tripwire.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <utility>

namespace clarify::watch {

struct FailedCall {
  report::Finding note;
  std::string_view function;
  bool settled = false;                ///< Made good by the program, or already explained.
  std::uint64_t progress = 0;          ///< How many calls had made progress before it.
  std::vector<const Storage*> objects; ///< Of a launch. Only compared.
  Region hostTarget;                   ///< Of a read.
  Tripwire onHostTarget;

  CallSite site() const { return note.locations.front().callSite; }
};

namespace api_error {
namespace {

constexpr std::size_t maxFailedCommands = 64;
/// A null handle is put down to a failed creation only within this many calls of it.
constexpr std::uint64_t nullHandleCalls = 32;

struct State {
  /// The failure that the program would be giving up on, if it failed now.
  std::shared_ptr<FailedCall> last;
  bool lastWasQuery = false;
  bool explained = false;
  bool hasLaunched = false;
  /// It has gone on to make one function fail in another way, as a test of error codes does.
  bool testsErrors = false;
  std::pair<std::string_view, cl_int> lastCause;
  std::uint64_t progress = 0;
  std::array<std::shared_ptr<FailedCall>, kindCount> failedCreations;
  std::deque<std::shared_ptr<FailedCall>> failedCommands;
};

[[clang::no_destroy]] State state;

void forgetLastFailure() {
  if (std::exchange(state.last, nullptr))
    report::noteProgress();
}

/// Reports a failure as an error, with the place that depends on it.
void promote(const std::shared_ptr<FailedCall>& failure, CallSite site, std::string consequence) {
  if (!failure || std::exchange(failure->settled, true))
    return;
  report::Finding error = failure->note;
  error.severity = Severity::Error;
  error.locations.push_back(at("relied on", site, std::move(consequence)));
  complain(std::move(error));
  onExplainedFailure();
}

bool isLaunch(std::string_view function) { return function == "clEnqueueNDRangeKernel" || function == "clEnqueueTask"; }

std::vector<const Storage*> objectsOf(const Command& command) {
  std::vector<const Storage*> objects;
  objects.reserve(command.accesses.size());
  for (const Access& access : command.accesses)
    objects.push_back(access.storage.get());
  std::sort(objects.begin(), objects.end());
  return objects;
}

std::uint64_t digestLaunch(const Command& launch) {
  std::uint64_t digest = launch.workItems ^ launch.firstWorkItem << 32;
  for (const KernelArgument& argument : launch.kernel->arguments)
    digest = digest * 0x100000001B3 + argument.bits;
  return digest;
}

void recordFailure(const Command& command, const std::shared_ptr<FailedCall>& failure) {
  if (command.kernel) {
    failure->objects = objectsOf(command);
    // A tuner tries local sizes on one piece of work, and then uses the result of the last that ran.
    if (command.kernel->lastLaunch == digestLaunch(command))
      return;
  }
  if (command.type == Command::Type::Map || command.type == Command::Type::Unmap)
    return;
  for (const Access& access : command.accesses) {
    std::shared_ptr<FailedCall>& missing = access.storage->missingWrite;
    if (access.writes && (!missing || missing->settled || missing->site() == failure->site()))
      missing = failure;
  }
  failure->hostTarget = command.hostTarget;
  // A read of what a failed write should have filled has already been blamed on the write.
  if (!failure->settled && !command.hostTarget.empty())
    failure->onHostTarget.arm(
        command.hostTarget, Tripwire::Trigger::ReadOrWrite, Tripwire::Importance::Lingering, failure->site(),
        [weak = std::weak_ptr(failure), contents = Fingerprint(command.hostTarget)](const Tripwire::Touch& touch) {
          if (!touch.wrote && !contents.hasChanged())
            promote(weak.lock(), touch.site, "this uses memory that the failed call did not fill");
        });
  state.failedCommands.push_back(failure);
  if (state.failedCommands.size() > maxFailedCommands)
    state.failedCommands.pop_front();
}

/// A second try with the same kernel, a fallback kernel on the same objects, or another way to fill the same memory.
bool makesGood(const Command& command, const FailedCall& failure) {
  if (command.kernel && isLaunch(failure.function))
    return command.kernel->name == failure.note.kernel || objectsOf(command) == failure.objects;
  return command.hostTarget.overlaps(failure.hostTarget);
}

} // namespace

std::shared_ptr<FailedCall> onFailure(Call& call) {
  if (!isOn(Check::ApiError))
    return nullptr;
  auto [sentence, advice] = call.driver().explainFailure();
  auto failure = std::make_shared<FailedCall>();
  failure->function = call.function();
  failure->progress = state.progress;
  failure->note = {.check = Check::ApiError,
                   .severity = Severity::Note,
                   .kernel = call.kernel() != nullptr ? call.kernel()->name : "",
                   .message = fmt::format("{} failed with {}{}{}", call.function(), report::errorName(call.status()),
                                          sentence.empty() ? "" : ": ", sentence),
                   .advice = advice.empty() ? "correct the call, and check the status that each call gives" : advice,
                   .locations = {at("call", call.site())}};
  bool followsFromFault = call.status() == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST && report::hasErrors();
  failure->settled = state.explained || followsFromFault;

  // Of several failures in a row the first is the cause, unless it was a probe or is being tried again.
  bool isQuery = call.purpose() == Purpose::Query;
  bool isCause = !state.last || (state.lastWasQuery && !isQuery) || state.last->function == call.function();
  if (failure->settled || !isCause) {
    report::submit(failure->note);
    return failure;
  }
  state.testsErrors |= state.lastCause.first == call.function() && state.lastCause.second != call.status();
  state.lastCause = {call.function(), call.status()};
  state.last = failure;
  state.lastWasQuery = isQuery;
  report::submitLastFailure(failure->note, call.purpose() == Purpose::Work && !state.hasLaunched && !state.testsErrors);
  return failure;
}

void onSuccess(const Call& call) {
  bool isProgress = call.purpose() == Purpose::Prepare || call.purpose() == Purpose::Work;
  if (isProgress || (state.last && state.last->function == call.function()))
    forgetLastFailure();
  if (!isProgress)
    return;
  state.explained = false;
  ++state.progress;
  for (std::shared_ptr<FailedCall>& failure : state.failedCreations)
    if (failure && (failure->site() == report::knownCallSite() || state.progress > failure->progress + nullHandleCalls))
      failure.reset();
}

void onExplainedFailure() {
  state.explained = true;
  forgetLastFailure();
}

void onFailedCreation(const std::shared_ptr<FailedCall>& failure, Kind kind) {
  state.failedCreations[static_cast<std::size_t>(kind)] = failure;
}

void onNullHandle(Call& call, Kind kind) {
  // A null device or platform has a meaning of its own.
  if (kind == Kind::Device || kind == Kind::Platform)
    return;
  if (std::shared_ptr<FailedCall> failure = state.failedCreations[static_cast<std::size_t>(kind)]) {
    promote(failure, call.site(),
            fmt::format("this is given the null {} that the failed call returned", nounFor(kind)));
    onExplainedFailure();
  }
}

void onKernelWanted(Call& call, const Program* program) {
  if (program != nullptr && program->failedBuild) {
    promote(program->failedBuild, call.site(), "this needs the program that was not built");
    onExplainedFailure();
  }
}

void vet(Command& command) {
  for (std::size_t index = 0; command.kernel && index < command.kernel->arguments.size(); ++index) {
    const KernelArgument& argument = command.kernel->arguments[index];
    if (!argument.failure)
      continue;
    promote(argument.failure, command.call.site(),
            fmt::format("this needs {}, which the failed call did not set", command.kernel->argumentName(index)));
    onExplainedFailure();
  }
}

void record(Command& command) {
  const std::shared_ptr<FailedCall>& failure = command.call.failure();
  if (!failure && !command.call.succeeded())
    return;
  if (!failure && command.kernel) {
    state.hasLaunched = true;
    command.kernel->lastLaunch = digestLaunch(command);
  }
  if (!failure)
    for (const std::shared_ptr<FailedCall>& earlier : state.failedCommands)
      earlier->settled = earlier->settled || makesGood(command, *earlier);
  std::erase_if(state.failedCommands, [](const auto& earlier) { return earlier->settled; });

  for (const Access& access : command.accesses) {
    std::shared_ptr<FailedCall>& missing = access.storage->missingWrite;
    if (!missing)
      continue;
    // A command that fails depends on nothing; but a failed read shows that the program thinks the data is there.
    bool isRead = !command.hostTarget.empty();
    // A map for writing may be another way to supply the data.
    bool supplies = command.type == Command::Type::Map && access.writes && !isLaunch(missing->function);
    if (access.reads && !supplies && (!failure || isRead) && !missing->settled) {
      promote(missing, command.call.site(),
              fmt::format("this reads {}, which the failed call did not write", access.storage->name()));
      if (failure)
        failure->settled = true;
    }
    if (!failure)
      missing.reset();
  }
  if (failure)
    recordFailure(command, failure);
}

} // namespace api_error
} // namespace clarify::watch

#include "watch/checks/deadlock.hpp"

#include "watch/checks/api_error.hpp"
#include "watch/complaint.hpp"
#include "watch/host/threads.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <csignal>
#include <list>
#include <utility>

namespace clarify::watch::deadlock {
namespace {

using namespace std::chrono_literals;

constexpr auto inspectionInterval = 50ms;
constexpr auto pollingPatience = 250ms;
constexpr std::uint64_t manyPolls = 10;

struct Wait {
  Clock clock;
  std::string_view function;
  CallSite site;
};

[[clang::no_destroy]] std::list<Wait> waits;
pid_t inspectedProcess = 0; ///< The one in which the inspecting thread runs.

std::uint64_t enqueued = 0;
std::uint64_t flushed = 0; ///< A flush of any queue counts for all, since it may have to flush those it depends on.
bool holdsBackUnflushed = true;

void endWait(const Wait& wait, const std::shared_ptr<Chain>& userEvent) {
  complain({.check = Check::Deadlock,
            .message = fmt::format("{} waits for a user event that nothing can set", wait.function),
            .detail = userEvent->abandoned ? "the event was released without being set"
                                           : "every thread of the program is waiting",
            .advice = "call clSetUserEventStatus before this call, or from another thread",
            .locations = {at("waits", wait.site, "this would never return, so the event was given an error status"),
                          at("created", userEvent->created, "the user event")}});
  api_error::onExplainedFailure();
  userEvent->finished = userEvent->issued;
  userEvent->failed = true;
  Unlock unlock;
  userEvent->fail();
}

void inspectWaits() {
  std::optional<std::string> before;
  while (true) {
    std::this_thread::sleep_for(inspectionInterval);
    std::optional<std::string> now = describeEndlessSleep();
    bool allAsleep = now && now == std::exchange(before, now);
    Lock lock;
    if (waits.empty()) {
      inspectedProcess = 0;
      return;
    }
    for (const Wait& wait : waits) {
      if (std::shared_ptr<Chain> userEvent = wait.clock.unsetUserEvent();
          userEvent && (allAsleep || userEvent->abandoned)) {
        endWait(wait, userEvent);
        break;
      }
    }
  }
}

void startInspecting() {
  // The thread inherits the mask, so that none of the program's signals go to it.
  sigset_t all;
  sigset_t former;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &former);
  pthread_t thread{};
  if (pthread_create(&thread, nullptr, [](void*) -> void* { return inspectWaits(), nullptr; }, nullptr) == 0) {
    pthread_detach(thread);
    inspectedProcess = getpid();
  }
  pthread_sigmask(SIG_SETMASK, &former, nullptr);
}

} // namespace

std::shared_ptr<void> watchWait(Call& call, const Clock& clock) {
  onFlush();
  if (!isOn(Check::Deadlock) || !clock.unsetUserEvent())
    return nullptr;
  if (inspectedProcess != getpid())
    startInspecting();
  auto wait = waits.insert(waits.end(), {clock, call.function(), call.site()});
  return {nullptr, [wait](void*) { waits.erase(wait); }};
}

bool onLastRelease(const Event& event) {
  // The event itself holds two references to its chain. Any other is from a command that waits for it.
  if (event.userEvent.use_count() <= 2 || event.clock.finished() || !isOn(Check::Deadlock))
    return false;
  event.userEvent->abandoned = true;
  return true;
}

void onEnqueued(Event* event) {
  ++enqueued;
  if (event != nullptr)
    event->polling.commandNumber = enqueued;
}

void onFlush() { flushed = enqueued; }

bool staysQueued(Call& call, Event& event) {
  Event::Polling& polling = event.polling;
  if (std::shared_ptr<Chain> gate = event.clock.unsetUserEvent();
      gate && gate->abandoned && ++polling.polls > manyPolls)
    if (CallSite site = call.site(); !gate->failed)
      endWait({{}, "a loop of clGetEventInfo", site}, gate);
  if (!holdsBackUnflushed || polling.commandNumber <= flushed || event.clock.finished() ||
      event.clock.unsetUserEvent() || !isOn(Check::Deadlock))
    return false;
  auto now = std::chrono::steady_clock::now();
  if (polling.polls++ == 0) {
    polling.firstPoll = now;
    polling.enqueuedAtFirstPoll = enqueued;
  }
  if (now - polling.firstPoll < pollingPatience)
    return true;
  // A program that enqueues more between its polls may fill the driver's queue, and so get it flushed.
  holdsBackUnflushed = false;
  if (CallSite enqueue = event.handle->created; polling.polls >= manyPolls && polling.enqueuedAtFirstPoll == enqueued)
    complain({.check = Check::Deadlock,
              .severity = Severity::Warning,
              .message = "the program polls the status of a command whose queue was never flushed",
              .detail = "a driver need not start the command, and then the status never changes",
              .advice = "call clFlush on the queue before polling: clGetEventInfo does not flush it",
              .locations = {at("polls", call.site()), at("enqueued", enqueue)}});
  return false;
}

} // namespace clarify::watch::deadlock

#include "watch/guard/roll_call.hpp"

#include "watch/guard/exclusively.hpp"
#include "watch/guard/interception.hpp"
#include "watch/guard/system_call.hpp"
#include "watch/guard/traps.hpp"
#include "watch/host/threads.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <set>
#include <thread>

namespace clarify::watch::guard {
namespace {

using namespace std::chrono_literals;

constexpr auto patienceForAnswer = 3s;
constexpr int triesForBusyThread = 200;
constexpr int trapsPerThread = 8;

bool hasEnrolled(pid_t id) {
  return exclusively([id] {
    const Thread* thread = findThread(id);
    return thread != nullptr && isEnrolled(*thread);
  });
}

/// False if the signal would show.
bool summon(pid_t id) {
  std::optional<ThreadActivity> activity = id == gettid() ? ThreadActivity{} : activityOf(id);
  if (!activity)
    return false;
  SystemCall call{activity->systemCall, activity->arguments};
  std::uint64_t next = activity->nextInstruction;
  // One that sleeps in the gate may have begun again for the last roll call, and must get to its end some time.
  bool isInGate = next == addressOf(clarifyGateCall) + systemCallInstructionBytes;
  if (call.number != -1 && (!call.isRepeatable() || (isInGate && call.hasRelativeTimeout())))
    return false;
  bool hasRoom = exclusively([id, number = call.number, next] {
    Thread* thread = addThread(id);
    if (thread != nullptr) {
      thread->sleepingIn = number;
      thread->sleepingAt = next;
    }
    charge(trapsPerThread);
    return thread != nullptr;
  });
  siginfo_t information{.si_signo = rollCallSignal, .si_code = SI_QUEUE};
  return hasRoom && systemCall(SYS_rt_tgsigqueueinfo, getpid(), id, rollCallSignal, &information) == 0;
}

void forgetEndedThreads() {
  exclusively([] {
    for (Thread& thread : threads())
      if (thread.id != 0 && systemCall(SYS_tgkill, systemCall(SYS_getpid), thread.id, 0) != 0)
        thread = {};
  });
}

/// A thread that has yet to enrol may start others, so they are listed until none is missing.
Attendance gather() {
  std::set<pid_t> summoned;
  auto deadline = std::chrono::steady_clock::now() + patienceForAnswer;
  int busyTries = 0;
  for (std::size_t confirmations = 0; confirmations < 2;) {
    std::vector<pid_t> missing = listThreads();
    if (missing.empty())
      return Attendance::Never;
    std::erase_if(missing, hasEnrolled);
    confirmations = missing.empty() ? confirmations + 1 : 0;
    bool someAreBusy = false;
    // This thread goes last, since its system calls are slower afterwards.
    if (missing.size() > 1)
      std::erase(missing, gettid());
    for (pid_t id : missing) {
      if (summoned.contains(id) || summon(id))
        summoned.insert(id);
      else
        someAreBusy = true;
    }
    if (!exclusively(isIntercepting) || (someAreBusy && ++busyTries == triesForBusyThread))
      return Attendance::NotNow;
    if (std::chrono::steady_clock::now() > deadline)
      return Attendance::Never;
    if (!missing.empty() && missing.front() != gettid())
      std::this_thread::sleep_for(50us);
  }
  return Attendance::Complete;
}

} // namespace

Attendance takeRollCall() {
  forgetEndedThreads();
  exclusively([] {
    claimSignals(onSignal);
    beginInterception();
  });
  Attendance attendance = gather();
  constexpr int trapsForFailure = 500;
  exclusively([attendance] {
    // A thread may have changed a handler before it enrolled.
    claimSignals(onSignal);
    if (attendance != Attendance::Complete) {
      endInterception();
      charge(trapsForFailure);
    }
  });
  return attendance;
}

} // namespace clarify::watch::guard

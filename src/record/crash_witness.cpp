#include "record/crash_witness.hpp"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <unistd.h>
#include <unwind.h>

#include <atomic>
#include <csignal>
#include <utility>

namespace clarify::record::crash_witness {
namespace {

void (*listener)() = nullptr;
std::atomic<pthread_t> commandThread;
struct sigaction displacedFromAbort; ///< It has one turn, since it may pass the signal back.

bool isInExecutable(std::uintptr_t instruction) {
  dl_find_object object{};
  return _dl_find_object(reinterpret_cast<void*>(instruction), &object) == 0 && object.dlfo_link_map->l_prev == nullptr;
}

bool runsExecutable() {
  bool found = false;
  const auto visit = [](_Unwind_Context* frame, void* found) {
    return (*static_cast<bool*>(found) = isInExecutable(_Unwind_GetIP(frame))) ? _URC_END_OF_STACK : _URC_NO_REASON;
  };
  _Unwind_Backtrace(visit, &found);
  return found;
}

void onCrash(int signal, siginfo_t* information, void*) {
  const struct sigaction none{};
  const struct sigaction next = signal == SIGABRT ? std::exchange(displacedFromAbort, none) : none;
  sigaction(signal, &next, nullptr);
  const bool wasSent = information->si_code <= 0;
  if ((wasSent && information->si_pid != getpid()) || (pthread_self() != commandThread && runsExecutable()))
    listener();
  // A fault comes again by itself, and the core then shows where.
  if (wasSent || information->si_code == SI_KERNEL)
    std::raise(signal);
}

void claim(int signal) {
  struct sigaction ours{};
  ours.sa_sigaction = onCrash;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(signal, &ours, nullptr);
}

} // namespace

void install(void (*onOthersCrash)()) {
  listener = onOthersCrash;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGFPE})
    if (struct sigaction former{}; sigaction(signal, nullptr, &former) == 0 && former.sa_handler == SIG_DFL)
      claim(signal);
}

void endCommand() {
  struct sigaction current{};
  const struct sigaction displaced = std::exchange(displacedFromAbort, {});
  if (displaced.sa_handler != SIG_DFL && sigaction(SIGABRT, nullptr, &current) == 0 && current.sa_sigaction == onCrash)
    sigaction(SIGABRT, &displaced, nullptr);
}

// A handler that is installed over ours sees a fault come again, to us. After `abort` nothing does, and the LLVM in a
// driver has such a handler.
void beginCommand() {
  commandThread = pthread_self();
  struct sigaction current{};
  if (sigaction(SIGABRT, nullptr, &current) == 0 && current.sa_sigaction != onCrash && current.sa_handler != SIG_IGN) {
    displacedFromAbort = current;
    claim(SIGABRT);
  }
}

} // namespace clarify::record::crash_witness

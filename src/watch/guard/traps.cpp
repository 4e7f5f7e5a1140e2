#include "watch/guard/traps.hpp"

#include "watch/guard/gate.hpp"
#include "watch/guard/interception.hpp"
#include "watch/guard/own_signals.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>
#include <utility>

namespace clarify::watch::guard {
namespace {

// Of a page fault's error code.
constexpr greg_t faultWrites = 1 << 1;
constexpr greg_t faultFetches = 1 << 4;

Listener listener = nullptr;
/// For each of `threads()`, what the instruction that it is stepping over does to guarded bytes, if anything.
std::array<Touch, maxThreads> steps;

Touch& stepOf(const Thread& thread) { return steps[&thread - threads().data()]; }
Thread* thisThread() { return findThread(static_cast<pid_t>(systemCall(SYS_gettid))); }

/// The kernel could not put a signal's frame on the stack. If that was a fault, it comes again.
bool opensStack(const Thread& thread) {
  std::uint64_t before = rangesEnded();
  endRangesIf([&](const Range& range) { return range.stackOwner == thread.id; });
  return rangesEnded() != before;
}

void rememberValues(Touch& touch) {
  std::uint64_t address = touch.bytes.start();
  touch.formerBytes = std::min<std::uint64_t>(touch.former.size(), pageBytes - address % pageBytes);
  for (std::size_t index = 0; index < touch.formerBytes; ++index)
    touch.former[index] = static_cast<const volatile std::byte*>(bytesAt(address))[index];
}

bool onFault(const siginfo_t& information, ucontext_t& context) {
  greg_t* registers = context.uc_mcontext.gregs;
  std::uint64_t address = addressOf(information.si_addr);
  Exclusion exclusion;
  Thread* thread = thisThread();
  if (thread != nullptr && information.si_code == SI_KERNEL)
    return opensStack(*thread);
  if (thread == nullptr || information.si_code != SEGV_ACCERR || (registers[REG_ERR] & faultFetches) != 0)
    return false;
  // The function whose array it was has returned.
  endRangesIf([&, top = static_cast<std::uint64_t>(registers[REG_RSP])](const Range& range) {
    return range.stackOwner == thread->id && range.bytes.start() < top && range.allPages().contains(top);
  });
  // A range may have ended since the fault, and then the instruction will now run.
  if (std::ranges::none_of(ranges(), [&](const Range& range) { return range.allPages().contains(address); }))
    return std::exchange(thread->rangesEnded, rangesEnded()) != rangesEnded();

  Needs needs = thread->needs;
  needs.add(Pages::around(address, 1));
  setNeeds(*thread, needs);
  registers[REG_EFL] |= trapFlag;
  Region byte(address, 1);
  bool writes = (registers[REG_ERR] & faultWrites) != 0;
  if (std::ranges::any_of(ranges(), [&](const Range& range) { return range.hears(byte, writes); })) {
    Touch& touch = stepOf(*thread);
    touch.bytes = byte;
    touch.wrote = writes;
    touch.newestRange = newestRange();
    touch.formerBytes = 0;
    if (writes)
      rememberValues(touch);
  }
  chargeForTrap(address);
  return true;
}

bool onStepped(const siginfo_t& information, ucontext_t& context) {
  if (information.si_code != TRAP_TRACE)
    return false;
  context.uc_mcontext.gregs[REG_EFL] &= ~trapFlag;
  Touch touch;
  {
    Exclusion exclusion;
    Thread* thread = thisThread();
    if (finishClone(context) || thread == nullptr)
      return true;
    touch = stepOf(*thread);
    stepOf(*thread).bytes = {};
  }
  if (!touch.bytes.empty())
    announce(touch, context);
  Exclusion exclusion;
  resumeAt(*thisThread(), context);
  return true;
}

} // namespace

void onSignal(int signal, siginfo_t* information, void* context) {
  auto handler = signal == SIGSEGV   ? onFault
                 : signal == SIGTRAP ? onStepped
                 : signal == SIGSYS  ? onSystemCall
                                     : onRollCall;
  if (!handler(*information, *static_cast<ucontext_t*>(context)))
    passOn(signal, information, *static_cast<ucontext_t*>(context));
}

void setListener(Listener newListener) { listener = newListener; }

void announce(const Touch& touch, ucontext_t& context) {
  bool goesOn = true;
  withRoomToReport([&] { goesOn = listener(touch, &context); });
  Exclusion exclusion;
  endRangesIf([&](const Range& range) { return !goesOn && range.bytes.overlaps(touch.bytes); });
}

void withRoomToReport(const void* data, void (*function)(const void*)) {
  constexpr std::uint64_t stackBytes = 1 << 20;
  long stack = systemCall(SYS_mmap, nullptr, stackBytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
  if (stack < 0)
    return;
  auto keepOpen = [](int change) {
    Exclusion exclusion;
    holdOpen(change);
  };
  SignalSet formerMask = setSignalMask(~trapSignals);
  keepOpen(+1);
  callOnStack(reinterpret_cast<void*>(stack + stackBytes), [&] {
    // Further signals would overwrite this handler's frame there. Returning from it turns that stack on again.
    stack_t none{.ss_flags = SS_DISABLE};
    systemCall(SYS_sigaltstack, &none, nullptr);
    setSignalMask(~(trapSignals | only(watchpointSignal)));
    int error = errno;
    function(data);
    errno = error;
    setSignalMask(~trapSignals);
  });
  keepOpen(-1);
  setSignalMask(formerMask);
  systemCall(SYS_munmap, stack, stackBytes);
}

} // namespace clarify::watch::guard

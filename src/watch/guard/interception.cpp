#include "watch/guard/interception.hpp"

#include "watch/guard/gate.hpp"
#include "watch/guard/own_signals.hpp"
#include "watch/guard/system_call.hpp"

#include <asm/prctl.h>
#include <linux/audit.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>
#include <utility>

namespace clarify::watch::guard {
namespace {

/// With the guard down it lasts this many calls more, which cost about as much as a roll call.
constexpr int idleCallsToEnd = 100;
constexpr int dispatchedCode = 2; // SYS_USER_DISPATCH

bool intercepting = false;
bool isPreparing = false;
int idleCalls = 0;
std::array<RangeId, maxRanges> interrupted;
int unborn = 0;

greg_t* registersOf(ucontext_t& context) { return context.uc_mcontext.gregs; }
greg_t codeAt(const char* label) { return reinterpret_cast<greg_t>(label); }
Thread* thisThread() { return addThread(static_cast<pid_t>(systemCall(SYS_gettid))); }

void enrol(ucontext_t& context) {
  Thread* thread = intercepting ? thisThread() : nullptr;
  if (thread == nullptr || systemCall(SYS_prctl, PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, clarifyExemptStart,
                                      clarifyExemptEnd - clarifyExemptStart, &thread->selector) != 0)
    return endInterception();
  std::uint64_t threadPointer = 0;
  systemCall(SYS_arch_prctl, ARCH_GET_FS, &threadPointer);
  thread->controlBlock = Pages::around(threadPointer, pageBytes);
  thread->signalStack = Pages::around(addressOf(context.uc_stack.ss_sp), context.uc_stack.ss_size);
  thread->stackPointer = registersOf(context)[REG_RSP];
  thread->selector = SYSCALL_DISPATCH_FILTER_BLOCK;
  resumeAt(*thread, context);
}

/// The roll call must not show: a call that it made fail with EINTR is made again.
void repeatInterruptedCall(const Thread& thread, ucontext_t& context) {
  greg_t* registers = registersOf(context);
  std::uint64_t next = registers[REG_RIP];
  if (registers[REG_RAX] != -EINTR || registers[REG_RCX] != registers[REG_RIP])
    return;
  SystemCall call = SystemCall::in(context);
  // If it fell asleep after the roll call had looked, the instruction before is as a rule `mov $number, %eax`.
  constexpr std::uint64_t moveBytes = 5;
  const auto* move = reinterpret_cast<const std::uint8_t*>(next - systemCallInstructionBytes - moveBytes);
  if (next == thread.sleepingAt)
    call.number = thread.sleepingIn;
  else if (next % pageBytes >= systemCallInstructionBytes + moveBytes && move[0] == 0xB8)
    call.number = move[1] | move[2] << 8;
  if (!call.isRepeatable())
    return;
  registers[REG_RAX] = call.number;
  registers[REG_RIP] -= systemCallInstructionBytes;
}

/// Leaves the call to the program's own instruction, once the thread is no longer intercepted.
void repeatInPlace(ucontext_t& context) { registersOf(context)[REG_RIP] -= systemCallInstructionBytes; }

void sendThroughGate(Thread& thread, const SystemCall& call, ucontext_t& context) {
  Pages remapped = call.remapped();
  endRangesIf([&](const Range& range) { return range.allPages().overlaps(remapped); });
  greg_t* registers = registersOf(context);
  registers[REG_RCX] = registers[REG_RIP];
  registers[REG_R11] = call.isFutexWait() ? -EFAULT : 0;
  registers[REG_RIP] = codeAt(clarifyGate);
  setNeeds(thread, call.needs());
}

/// The thread that a `clone` makes starts on a stack of its own, so the call cannot go through the gate. It inherits
/// the trap flag instead, and every page stays open until that has brought it to us.
void cloneThread(Thread& thread, ucontext_t& context) {
  ++unborn;
  holdOpen(+1);
  setNeeds(thread, {});
  thread.isCloning = true;
  thread.selector = SYSCALL_DISPATCH_FILTER_ALLOW;
  registersOf(context)[REG_EFL] |= trapFlag;
  repeatInPlace(context);
}

void onClone(Thread& thread, const SystemCall& call, ucontext_t& context) {
  constexpr std::size_t stackField = 5; // Of struct clone_args.
  const auto* fields = reinterpret_cast<const std::uint64_t*>(call.arguments[0]);
  bool hasFields = call.number == SYS_clone3 && fields != nullptr;
  std::uint64_t flags = hasFields ? fields[0] : call.arguments[0];
  std::uint64_t stack = hasFields ? fields[stackField] : call.arguments[1];
  if ((flags & CLONE_THREAD) != 0)
    return cloneThread(thread, context);
  if ((flags & CLONE_VM) == 0 && stack == 0)
    return sendThroughGate(thread, call, context);
  endInterception();
  repeatInPlace(context);
}

long changeMask(const SystemCall& call, SignalSet& mask) {
  const auto* given = reinterpret_cast<const SignalSet*>(call.arguments[1]);
  SignalSet former = mask;
  auto how = static_cast<int>(call.arguments[0]);
  if (call.arguments[3] != sizeof mask || (given != nullptr && (how < SIG_BLOCK || how > SIG_SETMASK)))
    return -EINVAL;
  if (given != nullptr)
    mask = (how == SIG_BLOCK ? mask | *given : how == SIG_UNBLOCK ? mask & ~*given : *given) & ~trapSignals;
  if (call.arguments[2] != 0)
    *reinterpret_cast<SignalSet*>(call.arguments[2]) = former;
  return 0;
}

long changeAction(const SystemCall& call) {
  long result =
      guard::changeAction(static_cast<int>(call.arguments[0]), reinterpret_cast<SignalAction*>(call.arguments[1]),
                          reinterpret_cast<SignalAction*>(call.arguments[2]));
  if (hasHandlerOnOwnStack())
    endRangesIf([](const Range& range) { return range.stackOwner != 0; });
  return result;
}

/// Returns true if the thread is to end.
bool dispatch(Thread& thread, const SystemCall& call, ucontext_t& context) {
  greg_t* registers = registersOf(context);
  switch (call.number) {
  case SYS_rt_sigreturn:
    setNeeds(thread, Needs::all());
    resumeAt(thread, *reinterpret_cast<ucontext_t*>(registers[REG_RSP]));
    registers[REG_RIP] = codeAt(clarifySignalReturn);
    return false;
  case SYS_rt_sigprocmask:
  case SYS_rt_sigaction:
    setNeeds(thread, {{Pages::around(call.arguments[1], sizeof(SignalAction)),
                       Pages::around(call.arguments[2], sizeof(SignalAction))}});
    registers[REG_RAX] = call.number == SYS_rt_sigaction ? changeAction(call) : changeMask(call, maskOf(context));
    setNeeds(thread, {});
    return false;
  case SYS_clone:
  case SYS_clone3:
    setNeeds(thread, Needs::all());
    onClone(thread, call, context);
    return false;
  case SYS_exit:
    endRangesIf([&](const Range& range) { return range.stackOwner == thread.id; });
    thread = {};
    return true;
  default: sendThroughGate(thread, call, context); return false;
  }
}

/// The program may be copying guarded bytes to a file, or filling them from one.
void announceData(const SystemCall& call, ucontext_t& context) {
  Touch touch{.bytes = call.data(), .wrote = call.fillsData(), .bySystemCall = true};
  if (touch.bytes.empty())
    return;
  {
    Exclusion exclusion;
    touch.newestRange = newestRange();
    if (!isUp() ||
        std::ranges::none_of(ranges(), [&](const Range& range) { return range.hears(touch.bytes, touch.wrote); }))
      return;
  }
  announce(touch, context);
}

/// A thread cannot wait on a closed page, and opening it would blind us for as long as the thread sleeps. So it is told
/// that it has been woken, which any waiter must expect, until the page gives way.
bool wakesEarly(const SystemCall& call) {
  {
    Exclusion exclusion;
    if (!call.isFutexWait() || !isClosedToReads(call.arguments[0]))
      return false;
    chargeForTrap(call.arguments[0]);
  }
  timespec nap{.tv_nsec = 200'000};
  systemCall(SYS_nanosleep, &nap, nullptr);
  return true;
}

} // namespace

bool isIntercepting() { return intercepting; }

void beginInterception() { intercepting = true; }

void setPreparing(bool preparing) { isPreparing = preparing; }

bool wasInterrupted(RangeId id) { return std::ranges::find(interrupted, id) != interrupted.end(); }

void endInterception() {
  setUp(false);
  endRangesIf([](const Range& range) {
    interrupted[&range - ranges().data()] = range.id;
    return true;
  });
  intercepting = false;
  for (Thread& thread : threads())
    thread.selector = SYSCALL_DISPATCH_FILTER_ALLOW;
}

bool isEnrolled(const Thread& thread) { return thread.selector == SYSCALL_DISPATCH_FILTER_BLOCK; }

void resumeAt(Thread& thread, ucontext_t& context) {
  maskOf(context) &= ~trapSignals;
  greg_t next = registersOf(context)[REG_RIP];
  bool isAboutToCall = codeAt(clarifyGate) <= next && next <= codeAt(clarifyGateCall);
  setNeeds(thread, isAboutToCall ? SystemCall::in(context).needs() : Needs{});
}

bool finishClone(ucontext_t& context) {
  Thread* thread = findThread(static_cast<pid_t>(systemCall(SYS_gettid)));
  bool isParent = thread != nullptr && std::exchange(thread->isCloning, false);
  if (!isParent && (unborn == 0 || (thread != nullptr && isEnrolled(*thread))))
    return false;
  enrol(context);
  if (unborn != 0 && (!isParent || registersOf(context)[REG_RAX] < 0)) {
    --unborn;
    holdOpen(-1);
  }
  return true;
}

bool awaitsClones() { return unborn != 0; }

void forgetClones() { unborn = 0; }

bool onRollCall(const siginfo_t& information, ucontext_t& context) {
  if (information.si_code != SI_QUEUE)
    return false;
  Exclusion exclusion;
  if (const Thread* thread = thisThread())
    repeatInterruptedCall(*thread, context);
  enrol(context);
  return true;
}

bool onSystemCall(const siginfo_t& information, ucontext_t& context) {
  if (information.si_code != dispatchedCode)
    return false;
  greg_t* registers = registersOf(context);
  SystemCall call = information.si_arch == AUDIT_ARCH_X86_64 ? SystemCall::in(context) : SystemCall{};
  announceData(call, context);
  if (wakesEarly(call)) {
    registers[REG_RAX] = 0;
    return true;
  }
  bool threadEnds = false;
  {
    Exclusion exclusion;
    Thread* thread = thisThread();
    if (registers[REG_RIP] == codeAt(clarifyGateReturn)) {
      setNeeds(*thread, {});
      return true;
    }
    charge(1);
    idleCalls = isPreparing || (isUp() && hasRanges()) ? 0 : idleCalls + 1;
    if (call.number == -1 || call.defeatsInterception() || idleCalls >= idleCallsToEnd)
      endInterception();
    if (isEnrolled(*thread))
      threadEnds = dispatch(*thread, call, context);
    else
      repeatInPlace(context);
  }
  if (threadEnds)
    systemCall(SYS_exit, call.arguments[0]);
  return true;
}

} // namespace clarify::watch::guard

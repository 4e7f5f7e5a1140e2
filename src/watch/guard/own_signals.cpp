#include "watch/guard/own_signals.hpp"

#include "watch/guard/gate.hpp"
#include "watch/guard/protection.hpp"

#include <sys/syscall.h>

#include <array>

namespace clarify::watch::guard {
namespace {

constexpr int lastSignal = 64;
constexpr SignalSet ownSignals = trapSignals | only(rollCallSignal);
constexpr SignalSet faultSignals = trapSignals | only(SIGBUS) | only(SIGFPE) | only(SIGILL);
constexpr std::uint64_t hasRestorer = 0x04000000;
/// Left in the information of a signal while a handler of the program's has it.
constexpr int passedOnMark = 0x436C6172;

/// A handler that the program installs over ours may save ours, and later call it or put it back. It then means the one
/// that was there first.
struct Displaced {
  SignalAction first;
  SignalAction latest;
};

Handler ownHandler = nullptr;
std::array<Displaced, lastSignal + 1> displaced;
SignalSet claimed = 0;
SignalSet onOwnStack = 0;

bool isFunction(const SignalAction& action) { return addressOf(reinterpret_cast<void*>(action.handler)) > 1; }

long exchangeAction(int signal, const SignalAction* wanted, SignalAction* former) {
  return systemCall(SYS_rt_sigaction, signal, wanted, former, sizeof(SignalSet));
}

void claim(int signal, const SignalAction& current) {
  if (current.handler != ownHandler)
    displaced[signal].latest = current;
  if ((claimed & only(signal)) == 0)
    displaced[signal].first = current;
  claimed |= only(signal);
  SignalAction ours{ownHandler, SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER | hasRestorer, clarifySignalReturn,
                    ~trapSignals};
  exchangeAction(signal, &ours, nullptr);
}

void noteStack(int signal, const SignalAction& action) {
  onOwnStack &= ~only(signal);
  if (isFunction(action) && (action.flags & SA_ONSTACK) == 0)
    onOwnStack |= only(signal);
}

void takeDefaultAction(int signal, const siginfo_t& information) {
  SignalAction none;
  exchangeAction(signal, &none, nullptr);
  // A fault comes again by itself, and the core then shows where.
  if (signal != SIGSEGV || information.si_code <= 0 || information.si_code == SI_KERNEL)
    systemCall(SYS_tgkill, systemCall(SYS_getpid), systemCall(SYS_gettid), signal);
}

} // namespace

SignalSet setSignalMask(SignalSet mask) {
  SignalSet former = 0;
  systemCall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, &former, sizeof mask);
  return former;
}

SignalSet& maskOf(ucontext_t& context) { return context.uc_sigmask.__val[0]; }

void claimSignals(Handler handler) {
  ownHandler = handler;
  for (int signal = 1; signal <= lastSignal; ++signal) {
    SignalAction current;
    exchangeAction(signal, nullptr, &current);
    if ((ownSignals & only(signal)) != 0)
      claim(signal, current);
    else if (isFunction(current) && (current.mask & trapSignals) != 0)
      changeAction(signal, &current, nullptr);
    else
      noteStack(signal, current);
  }
}

long changeAction(int signal, const SignalAction* wanted, SignalAction* former) {
  SignalAction action = wanted != nullptr ? *wanted : SignalAction{};
  if (signal < 1 || signal > lastSignal || (ownSignals & only(signal)) == 0) {
    action.mask &= ~trapSignals;
    long result = exchangeAction(signal, wanted != nullptr ? &action : nullptr, former);
    if (result == 0 && wanted != nullptr)
      noteStack(signal, action);
    return result;
  }
  if (former != nullptr)
    *former = displaced[signal].latest;
  if (wanted != nullptr)
    displaced[signal].latest = action.handler == ownHandler ? displaced[signal].first : action;
  return 0;
}

bool hasHandlerOnOwnStack() { return (onOwnStack & ~faultSignals) != 0; }

void passOn(int signal, siginfo_t* information, ucontext_t& context) {
  SignalSet formerMask = setSignalMask(~trapSignals);
  SignalAction action;
  {
    Exclusion exclusion;
    action = information->si_errno == passedOnMark ? displaced[signal].first : displaced[signal].latest;
    if ((action.flags & SA_RESETHAND) != 0)
      displaced[signal].latest = {};
  }
  if (isFunction(action)) {
    if (action.handler != displaced[signal].first.handler && signal != SIGSYS)
      information->si_errno = passedOnMark;
    setSignalMask((maskOf(context) | action.mask) & ~trapSignals);
    action.handler(signal, information, &context);
  } else if (action.handler == nullptr || information->si_code > 0) {
    takeDefaultAction(signal, *information);
  }
  // The thread may have enrolled meanwhile, and this frame does not return through the interception.
  maskOf(context) &= ~trapSignals;
  setSignalMask(formerMask);
}

} // namespace clarify::watch::guard

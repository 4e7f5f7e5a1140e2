#pragma once

#include <csignal>
#include <cstdint>

/// The signals that the guard lives on. Their handlers are ours, and pass on what is not meant for them.
namespace clarify::watch::guard {

/// The C library keeps this one for `setuid`, so no program can block it or wait for it.
inline constexpr int rollCallSignal = 33;

using SignalSet = std::uint64_t;
using Handler = void (*)(int, siginfo_t*, void*);

constexpr SignalSet only(int signal) { return SignalSet{1} << (signal - 1); }

/// The kernel kills a thread that raises one of these while it blocks it, so no thread may.
inline constexpr SignalSet trapSignals = only(SIGSEGV) | only(SIGTRAP) | only(SIGSYS);

/// As the kernel has it, which is not as the C library does.
struct SignalAction {
  Handler handler = nullptr;
  std::uint64_t flags = 0;
  const void* restorer = nullptr;
  SignalSet mask = 0;
};

/// Returns the former mask. Not for a stack that may be guarded.
SignalSet setSignalMask(SignalSet mask);
SignalSet& maskOf(ucontext_t& context);

/// Installs `handler` for our signals, and takes them out of the masks of the program's handlers. Under the lock.
void claimSignals(Handler handler);
/// Does what `rt_sigaction` would, as far as the program can tell. Under the lock.
long changeAction(int signal, const SignalAction* wanted, SignalAction* former);
/// Whether a signal could come at any moment whose handler needs the thread's own stack. Under the lock.
bool hasHandlerOnOwnStack();

/// Treats a signal as it would have been without us.
void passOn(int signal, siginfo_t* information, ucontext_t& context);

} // namespace clarify::watch::guard

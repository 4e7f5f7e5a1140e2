#pragma once

#include "watch/guard/page_guard.hpp"
#include "watch/guard/protection.hpp"

#include <csignal>

/// Stands between every thread and the kernel while pages are guarded, with syscall user dispatch. The kernel would
/// otherwise fail a call on a closed page with EFAULT, and kill a thread that traps with our signals blocked.
///
/// It is all threads or none: each enrols itself, at the roll call or at its birth, and any can end it for all.
namespace clarify::watch::guard {

/// Tells the checks that guarded bytes have been touched. Without the lock.
void announce(const Touch& touch, ucontext_t& context);

// The rest of these need the lock.
bool isIntercepting();
void beginInterception();
/// Meanwhile it does not end for having nothing to guard.
void setPreparing(bool preparing);
/// Opens every page, and ends every range, whose memory may now change unseen.
void endInterception();
bool wasInterrupted(RangeId id);
bool isEnrolled(const Thread& thread);
/// Takes the closed pages that the thread needs from where it is going on.
void resumeAt(Thread& thread, ucontext_t& context);
/// The first instruction after a `clone` has run, in either thread. False if this thread has not been in one.
bool finishClone(ucontext_t& context);
/// Whether a thread has been made that has yet to run.
bool awaitsClones();
void forgetClones();

// Signal handlers, which take the lock. They return false for a signal that is not theirs.
bool onRollCall(const siginfo_t& information, ucontext_t& context);
bool onSystemCall(const siginfo_t& information, ucontext_t& context);

} // namespace clarify::watch::guard

#pragma once

#include "report/call_stack.hpp"

namespace clarify::report {

/// The Python frames of this thread; empty if it is not running CPython code.
///
/// Reading them needs the interpreter's lock. Waiting for that could deadlock with a lock that the calling library
/// holds, so it is taken only if no other thread can want it, or if the caller is known to hold no lock.
CallStack pythonStack(bool callerHoldsNoLock);

} // namespace clarify::report

#pragma once

#include "watch/guard/gate.hpp"
#include "watch/guard/own_signals.hpp"
#include "watch/guard/protection.hpp"

#include <sys/syscall.h>

#include <type_traits>

namespace clarify::watch::guard {

// Never on a guarded page. The watch's lock keeps them to one thread at a time.
alignas(16) inline std::array<std::byte, 64 << 10> quietStack;
inline SignalSet maskOutside = 0;
inline constexpr SignalSet maskInside = ~trapSignals;

/// Takes the guard's lock outside a signal handler. The thread's own stack may be guarded, and a trap under the lock
/// would hang, so `work` is copied to another and must capture by value.
template <class Work> auto exclusively(Work work) {
  if constexpr (std::is_void_v<decltype(work())>) {
    exclusively([work] { return work(), true; });
  } else {
    decltype(work()) result{};
    systemCall(SYS_rt_sigprocmask, SIG_SETMASK, &maskInside, &maskOutside, sizeof(SignalSet));
    callOnStack(quietStack.end(), [&] {
      result = [](Work copy) {
        Exclusion exclusion;
        return copy();
      }(work);
    });
    systemCall(SYS_rt_sigprocmask, SIG_SETMASK, &maskOutside, nullptr, sizeof(SignalSet));
    return result;
  }
}

} // namespace clarify::watch::guard

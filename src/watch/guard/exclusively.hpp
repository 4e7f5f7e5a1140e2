#pragma once

#include "watch/guard/gate.hpp"
#include "watch/guard/own_signals.hpp"
#include "watch/guard/protection.hpp"

#include <type_traits>

namespace clarify::watch::guard {

/// The watch's lock keeps it to one thread at a time.
alignas(16) inline std::array<std::byte, 64 << 10> quietStack;

/// Takes the guard's lock outside a signal handler. The thread's own stack may be guarded, and a trap under the lock
/// would hang, so `work` is copied to another and must capture by value.
template <class Work> auto exclusively(Work work) {
  if constexpr (std::is_void_v<decltype(work())>) {
    exclusively([work] { return work(), true; });
  } else {
    decltype(work()) result{};
    SignalSet formerMask = setSignalMask(~trapSignals);
    callOnStack(quietStack.end(), [&] {
      result = [](Work copy) {
        Exclusion exclusion;
        return copy();
      }(work);
    });
    setSignalMask(formerMask);
    return result;
  }
}

} // namespace clarify::watch::guard

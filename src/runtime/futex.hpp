#pragma once

#include <climits>

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>

/// Unlike `std::atomic::wait`, these keep no state that a fork could spoil, and `word` may die as it is being woken.
namespace clarify::runtime {

/// May return early.
inline void sleepWhileEqual(const std::atomic<int>& word, int value) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, nullptr);
}

inline void wakeSleepers(const std::atomic<int>* word) { syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX); }

} // namespace clarify::runtime

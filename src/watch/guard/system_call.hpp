#pragma once

#include "watch/guard/protection.hpp"

#include <ucontext.h>

namespace clarify::watch::guard {

/// A system call that a thread is about to make or is asleep in, and what it means for guarded pages.
struct SystemCall {
  long number = -1;
  std::array<std::uint64_t, 6> arguments{};

  static SystemCall in(const ucontext_t& context);

  /// Only calls that are frequent or may sleep for long are known to need less than every page. A futex that is waited
  /// on does not count: it is read once, and waking early is allowed.
  Needs needs() const;
  /// The bytes of a plain read or write of a file.
  Region data() const;
  bool fillsData() const;
  /// The pages whose mapping or protection it changes.
  Pages remapped() const;

  bool isFutexWait() const;
  /// Whether it has done nothing yet while it sleeps, so that it can be interrupted and made again.
  bool isRepeatable() const;
  /// Whether making it again starts its time-out anew.
  bool hasRelativeTimeout() const;
  /// Whether it cannot run while system calls are intercepted, or would leave us blind.
  bool defeatsInterception() const;
};

} // namespace clarify::watch::guard

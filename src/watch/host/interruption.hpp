#pragma once

#include "watch/region.hpp"

#include <array>

namespace clarify::watch {

/// What a thread was doing when a watchpoint stopped it, just after the instruction that touched the byte.
class Interruption {
public:
#ifdef __x86_64__
  static constexpr bool isSupported = true;
#else
  static constexpr bool isSupported =
      false; ///< Elsewhere the stop comes before the instruction, and again at each retry.
#endif

  /// `context` is the third argument of a signal handler.
  explicit Interruption(const void* context);

  /// An address within the instruction.
  std::uint64_t instruction() const { return next_ - 1; }
  bool isInClarify() const;
  bool isInCLibrary() const;
  /// Whether one of the first two arguments of a function would point into `bytes`.
  bool hasArgumentIn(const Region& bytes) const;
  /// Whether this is `memcpy`, or a load whose value the next instruction stores outside the stack frame.
  bool isCopying() const;

private:
  std::uint64_t next_ = 0;
  std::array<std::uint64_t, 2> arguments_{};
};

} // namespace clarify::watch

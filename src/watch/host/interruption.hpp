#pragma once

#include "watch/region.hpp"

#include <array>

namespace clarify::watch {

/// What a thread was doing when a tripwire stopped it, just after the instruction that touched the byte.
class Interruption {
public:
  /// `context` is the third argument of a signal handler.
  explicit Interruption(const void* context);

  /// An address within the instruction.
  std::uint64_t instruction() const { return next_ - 1; }
  bool isInClarify() const;
  bool isInCLibrary() const;
  /// The C library's string functions read whole vectors, past what they were asked for.
  bool mayOverread(const Region& bytes) const;
  /// An allocator that we do not track may be recycling the memory, and must not be called meanwhile.
  bool mayBeAllocator(bool wrote) const;
  /// Whether it was the page guard that touched the byte, ahead of the instruction.
  bool isBeforeGuardedStep() const { return isStepping_; }
  /// Whether this is `memcpy`, or a load whose value the next instruction stores outside the stack frame.
  bool isCopying() const;

private:
  std::uint64_t next_ = 0;
  std::array<std::uint64_t, 2> arguments_{};
  bool isStepping_ = false;
};

} // namespace clarify::watch

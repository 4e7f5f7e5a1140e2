#pragma once

#include <cstdint>

namespace clarify::compiler {

/// A buffer that a kernel only accumulates into: every access is an atomic operation of one kind whose result is not
/// used, as in a histogram. A thread may then work on a copy of its own, without locked instructions, and add that to
/// the buffer at the end. The code does so where PointerSlot::tally is not null.
struct Tally {
  enum class Kind : std::uint8_t { Add, And, Or, Xor, Min, Max, UnsignedMin, UnsignedMax };

  std::uint32_t parameter = 0;
  Kind kind = Kind::Add;
  std::uint8_t elementBytes = 4; ///< Or 8.

  bool operator==(const Tally&) const = default;
};

} // namespace clarify::compiler

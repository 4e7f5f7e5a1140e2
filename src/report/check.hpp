#pragma once

#include <cstdint>
#include <initializer_list>

namespace clarify {

enum class Check : std::uint8_t {
  OutOfBounds,
  MisalignedAccess,
  AccessMode,
  DataRace,
  BarrierDivergence,
  Uninitialized,
  UndefinedArithmetic,
  AsyncCopy,
  Aliasing,
  ImageAccess,
  PrintfFormat,
  Hang,
  NonFinite,
  ApiError,
  HostPointer,
  HostMemory,
  TransferInFlight,
  UnorderedCommands,
  Mapping,
  UnwrittenRead,
  ObjectLifetime,
  ArgumentMismatch,
  Deadlock,
  Leak,
  WrongResult,
  WrongTransfer,
  UnstableResult,
  FloatLatitude,
  /// No check of its own: `non-finite` was asked for by name, so it is not kept to code that promises finite maths.
  NonFiniteAnywhere,
};

class CheckSet {
public:
  constexpr CheckSet() = default;
  constexpr CheckSet(std::initializer_list<Check> checks) {
    for (Check check : checks)
      add(check);
  }

  constexpr bool has(Check check) const { return (bits_ & bit(check)) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr void add(Check check) { bits_ |= bit(check); }
  constexpr void remove(Check check) { bits_ &= ~bit(check); }
  constexpr std::uint32_t bits() const { return bits_; }
  constexpr bool operator==(const CheckSet&) const = default;

private:
  static constexpr std::uint32_t bit(Check check) { return 1U << static_cast<unsigned>(check); }
  std::uint32_t bits_ = 0;
};

} // namespace clarify

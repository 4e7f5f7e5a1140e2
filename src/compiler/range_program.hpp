#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

/// Interval arithmetic on a launch's sizes and scalar arguments. The compiler leaves out the tests that it proves, and
/// the runtime works it out before each launch, to see whether that code may be used.
namespace clarify::compiler {

/// The values that an integer can have, read as signed. Both ends are included.
struct Interval {
  __int128 low = 0;
  __int128 high = 0;

  static Interval ofWidth(unsigned bits) { return {-(__int128{1} << (bits - 1)), (__int128{1} << (bits - 1)) - 1}; }
  bool contains(const Interval& other) const { return low <= other.low && other.high <= high; }
};

struct RangeStep {
  enum class Kind : std::uint8_t {
    Constant,   ///< From `a` to `b`.
    Argument,   ///< At byte `b` of argument `a`.
    GlobalSize, ///< Along dimension `a`, as are the next two.
    GlobalOffset,
    GroupCount,
    // For the rest, `a` and `b` are earlier steps.
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Min,
    Max,
    Either,
    Convert,     ///< `a`, in the step's width.
    NonNegative, ///< `a` if it cannot be negative, for an operation that reads it as unsigned. Else `b`.
    UpTo,        ///< From the least `a` to the greatest `b`.
    NotBelow,    ///< `a` if its least is not below that of `b`. Else anything.
    NotAbove,
  };
  /// The width of a result that does not wrap around.
  static constexpr std::uint8_t exact = 128;

  Kind kind = Kind::Constant;
  std::uint8_t bits = 64;
  std::int64_t a = 0;
  std::int64_t b = 0;

  bool isInput() const { return kind > Kind::Constant && kind < Kind::Add; }
  bool hasOperands() const { return kind >= Kind::Add; }
  /// For a step that has operands.
  Interval apply(const Interval& x, const Interval& y) const;
  auto operator<=>(const RangeStep&) const = default;
};

struct RangeDemand {
  std::uint32_t step = 0;
  std::int64_t low = 0;
  std::int64_t high = 0;

  auto operator<=>(const RangeDemand&) const = default;
};

struct RangeProgram {
  std::vector<RangeStep> steps;
  std::vector<RangeDemand> demands;
};

inline Interval RangeStep::apply(const Interval& x, const Interval& y) const {
  const Interval anything = Interval::ofWidth(std::min<unsigned>(bits, exact - 1));
  const auto corners = [&](auto operation) {
    const auto [low, high] = std::minmax(
        {operation(x.low, y.low), operation(x.low, y.high), operation(x.high, y.low), operation(x.high, y.high)});
    return Interval{low, high};
  };
  const bool isShift = y.low >= 0 && y.high < std::min<unsigned>(bits, 63);
  const Interval result = [&]() -> Interval {
    switch (kind) {
    case Kind::Add: return {x.low + y.low, x.high + y.high};
    case Kind::Subtract: return {x.low - y.high, x.high - y.low};
    case Kind::Multiply: return corners([](auto p, auto q) { return p * q; });
    case Kind::Divide: return y.low > 0 ? corners([](auto p, auto q) { return p / q; }) : anything;
    case Kind::Remainder: return y.low > 0 ? Interval{x.low < 0 ? 1 - y.high : 0, y.high - 1} : anything;
    case Kind::ShiftLeft: return isShift ? corners([](auto p, auto q) { return p << q; }) : anything;
    case Kind::ShiftRight: return isShift ? corners([](auto p, auto q) { return p >> q; }) : anything;
    case Kind::And:
      return x.low < 0 && y.low < 0 ? anything
                                    : Interval{0, std::min(x.low < 0 ? y.high : x.high, y.low < 0 ? x.high : y.high)};
    case Kind::Or: return x.low < 0 || y.low < 0 ? anything : Interval{0, x.high + y.high};
    case Kind::Min: return {std::min(x.low, y.low), std::min(x.high, y.high)};
    case Kind::Max: return {std::max(x.low, y.low), std::max(x.high, y.high)};
    case Kind::Either: return {std::min(x.low, y.low), std::max(x.high, y.high)};
    case Kind::NonNegative: return x.low >= 0 ? x : y;
    case Kind::UpTo: return {x.low, std::max(x.low, y.high)};
    case Kind::NotBelow: return x.low >= y.low ? x : anything;
    case Kind::NotAbove: return x.high <= y.high ? x : anything;
    default: return x;
    }
  }();
  return anything.contains(result) ? result : anything;
}

} // namespace clarify::compiler

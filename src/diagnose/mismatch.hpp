#pragma once

#include "diagnose/scalar.hpp"
#include "diagnose/view.hpp"

#include <bit>

namespace clarify::diagnose {

/// The differences that need no further explanation. At first there are none.
struct Allowance {
  /// Floats were computed: a few ulps, flushed denormals, and any NaN or zero for another.
  bool rounding = false;
  bool nonFinite = false;        ///< Anything goes for a NaN or an infinity.
  bool signedNormalized = false; ///< The two lowest integers both mean -1.
  /// With `rounding`, also this much: as a multiple of the type's epsilon and the value, and in itself.
  double ulps = 0;
  double absolute = 0;
};

/// The scalars of a view on which two devices disagree. Each can be excused; those that are left are wrong.
/// Offsets count as the view's rows do, and so do `expected` and `actual`, which must outlive it.
class Mismatch {
public:
  /// Where `gaps` is not zero, a byte is not initialised and so not compared. It may be null.
  Mismatch(View view, const std::byte* expected, const std::byte* actual, const std::byte* gaps, Allowance allowance);

  const View& view() const { return view_; }
  const std::byte* expected() const { return expected_; }
  std::uint64_t count() const { return count_; }
  /// Whether any were within the allowance.
  bool usedAllowance() const { return usedAllowance_; }

  struct Pair {
    std::uint64_t offsetBytes;
    Scalar expected;
    Scalar actual;
  };

  /// In ascending order, while `visit(Pair)` gives true.
  template <class Visit> void forEach(Visit visit) const {
    for (std::size_t word = 0; word < marks_.size(); ++word)
      for (std::uint64_t left = marks_[word]; left != 0; left &= left - 1)
        if (!visit(pairAt(word * 64 + std::countr_zero(left))))
          return;
  }

  /// Gives how many `isExcused(Pair)` held for.
  template <class Test> std::uint64_t excuse(Test isExcused) {
    const std::uint64_t before = count_;
    forEach([&](const Pair& pair) {
      if (const std::uint64_t bit = pair.offsetBytes - view_.rows.start; isExcused(pair)) {
        marks_[bit / 64] &= ~(std::uint64_t{1} << bit % 64);
        --count_;
      }
      return true;
    });
    return before - count_;
  }
  std::uint64_t excuseAll();
  /// Those that are another view's business.
  void excuseWithin(const capture::Rows& rows);

private:
  Pair pairAt(std::uint64_t bit) const;
  void scanRow(std::uint64_t start, const std::byte* gaps, const Allowance& allowance);
  template <class T>
  void scanRun(std::uint64_t start, std::uint64_t count, const std::byte* gaps, const Allowance& allowance);

  View view_;
  std::optional<ScalarType> onlyType_; ///< If the elements are nothing but scalars of one type.
  const std::byte* expected_;
  const std::byte* actual_;
  std::vector<std::uint64_t> marks_; ///< A bit for the first byte of each scalar.
  std::uint64_t count_ = 0;
  bool usedAllowance_ = false;
};

} // namespace clarify::diagnose

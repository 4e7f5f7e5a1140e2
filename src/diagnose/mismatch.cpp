#include "diagnose/mismatch.hpp"

#include <cmath>
#include <cstring>
#include <utility>

namespace clarify::diagnose {
namespace {

/// Whatever the kernel computes, nobody is accused over so little.
constexpr double leastUlps = 4;
/// Equal stretches of this length are passed over at once.
constexpr std::uint64_t blockBytes = 512;

struct Half {
  std::uint16_t bits;

  explicit operator double() const { return Scalar{{ScalarType::Kind::Float, 2}, bits}.value(); }
};

template <class T> T load(const std::byte* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

template <class T> bool isAllowed(T expected, T actual, const Allowance& allowance) {
  if constexpr (std::is_integral_v<T>) {
    return allowance.signedNormalized && std::max(expected, actual) == std::numeric_limits<T>::min() + 1;
  } else {
    constexpr ScalarType type{ScalarType::Kind::Float, sizeof(T)};
    static const double epsilon = epsilonOf(type);
    static const double smallest = smallestNormalOf(type);
    const auto ours = static_cast<double>(expected);
    const auto theirs = static_cast<double>(actual);
    if (!allowance.rounding)
      return false;
    // Rounding towards zero, as a write to an image of halves may, gives the greatest finite value for an overflow.
    if (std::isinf(ours) && theirs == std::copysign((4 - 2 * epsilon) / smallest, ours))
      return true;
    if (!std::isfinite(ours))
      return allowance.nonFinite || (std::isnan(ours) && std::isnan(theirs));
    return std::abs(theirs - ours) <=
           std::abs(ours) * epsilon * std::max(leastUlps, allowance.ulps) + allowance.absolute + smallest;
  }
}

std::optional<ScalarType> onlyTypeOf(const compiler::ElementType& element) {
  const ScalarType type = element.fields.front().type;
  std::uint64_t end = 0;
  for (const compiler::Field& field : element.fields)
    end += field.type == type ? field.count * type.sizeBytes : 0;
  return end == element.sizeBytes ? std::optional(type) : std::nullopt;
}

} // namespace

Mismatch::Mismatch(View view, const std::byte* expected, const std::byte* actual, const std::byte* gaps,
                   Allowance allowance)
    : view_(std::move(view)), onlyType_(onlyTypeOf(view_.element)), expected_(expected), actual_(actual),
      marks_(view_.rows.span() / 64 + 1) {
  for (std::uint64_t slice = 0; slice < view_.rows.slices; ++slice)
    for (std::uint64_t row = 0; row < view_.rows.rows; ++row)
      scanRow(view_.rows.startOf(row, slice), gaps, allowance);
}

template <class T>
void Mismatch::scanRun(std::uint64_t start, std::uint64_t count, const std::byte* gaps, const Allowance& allowance) {
  constexpr std::array<std::byte, sizeof(T)> zeros{};
  for (std::uint64_t at = start; at < start + count * sizeof(T); at += sizeof(T)) {
    if (std::memcmp(expected_ + at, actual_ + at, sizeof(T)) == 0 ||
        (gaps && std::memcmp(gaps + at, zeros.data(), sizeof(T)) != 0))
      continue;
    if (isAllowed(load<T>(expected_ + at), load<T>(actual_ + at), allowance)) {
      usedAllowance_ = true;
      continue;
    }
    const std::uint64_t bit = at - view_.rows.start;
    marks_[bit / 64] |= std::uint64_t{1} << bit % 64;
    ++count_;
  }
}

void Mismatch::scanRow(std::uint64_t start, const std::byte* gaps, const Allowance& allowance) {
  const std::uint64_t end = start + view_.rows.rowBytes;
  const auto scan = [&](std::uint64_t at, ScalarType type, std::uint64_t count) {
    count = at < end ? std::min(count, (end - at) / type.sizeBytes) : 0;
    const bool isFloat = type.isFloat();
    const auto run = type.sizeBytes == 1   ? &Mismatch::scanRun<std::int8_t>
                     : type.sizeBytes == 2 ? (isFloat ? &Mismatch::scanRun<Half> : &Mismatch::scanRun<std::int16_t>)
                     : type.sizeBytes == 4 ? (isFloat ? &Mismatch::scanRun<float> : &Mismatch::scanRun<std::int32_t>)
                                           : (isFloat ? &Mismatch::scanRun<double> : &Mismatch::scanRun<std::int64_t>);
    (this->*run)(at, count, gaps, allowance);
  };
  const std::uint64_t step = onlyType_ ? blockBytes : view_.element.sizeBytes;
  for (std::uint64_t at = start; at < end; at += step) {
    if (std::memcmp(expected_ + at, actual_ + at, std::min(step, end - at)) == 0)
      continue;
    if (onlyType_)
      scan(at, *onlyType_, blockBytes / onlyType_->sizeBytes);
    else
      for (const compiler::Field& field : view_.element.fields)
        scan(at + field.offsetBytes, field.type, field.count);
  }
}

Mismatch::Pair Mismatch::pairAt(std::uint64_t bit) const {
  const std::uint64_t at = view_.rows.start + bit;
  const ScalarType type = onlyType_ ? *onlyType_ : view_.locate(at).field->type;
  return {at, Scalar::at(expected_ + at, type), Scalar::at(actual_ + at, type)};
}

std::uint64_t Mismatch::excuseAll() {
  marks_.clear();
  return std::exchange(count_, 0);
}

void Mismatch::excuseWithin(const capture::Rows& rows) {
  excuse([&](const Pair& pair) {
    const std::uint64_t offset = pair.offsetBytes - rows.start;
    return offset < rows.span() && offset % rows.slicePitch < rows.rows * rows.rowPitch &&
           offset % rows.slicePitch % rows.rowPitch < rows.rowBytes;
  });
}

} // namespace clarify::diagnose

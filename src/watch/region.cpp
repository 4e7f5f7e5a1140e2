#include "watch/region.hpp"

#include <algorithm>

namespace clarify::watch {
namespace {

/// Beyond any address, and far enough from 2^64 that a few such numbers can be added.
constexpr std::uint64_t tooLarge = std::uint64_t{1} << 58;

std::uint64_t product(std::uint64_t left, std::uint64_t right) {
  std::uint64_t result = 0;
  return __builtin_mul_overflow(left, right, &result) ? tooLarge : std::min(result, tooLarge);
}

} // namespace

Region::Region(std::uint64_t start, std::uint64_t rowBytes, std::uint64_t rows, std::uint64_t slices,
               std::uint64_t rowPitch, std::uint64_t slicePitch) {
  if (rowPitch == 0 || rows == 1)
    rowPitch = rowBytes;
  std::uint64_t sliceBytes = product(rows, rowPitch);
  if (slicePitch == 0 || slices == 1)
    slicePitch = sliceBytes;
  if (product(rowBytes, product(rows, slices)) == 0 || rowPitch < rowBytes || slicePitch < sliceBytes ||
      std::max(start, product(slices, slicePitch)) >= tooLarge)
    return;
  start_ = start;
  end_ = start + (slices - 1) * slicePitch + (rows - 1) * rowPitch + rowBytes;
  bool solid = rowPitch == rowBytes && slicePitch == sliceBytes;
  rowBytes_ = solid ? span() : rowBytes;
  rowPitch_ = solid ? span() : rowPitch;
  slicePitch_ = solid ? span() : slicePitch;
  rows_ = solid ? 1 : rows;
  slices_ = solid ? 1 : slices;
}

Region Region::box(const std::size_t* origin, const std::size_t* extent, std::size_t rowPitch, std::size_t slicePitch,
                   std::size_t elementBytes) {
  if (origin == nullptr || extent == nullptr)
    return {};
  std::uint64_t rowBytes = product(extent[0], elementBytes);
  rowPitch = rowPitch != 0 ? rowPitch : rowBytes;
  slicePitch = slicePitch != 0 ? slicePitch : product(extent[1], rowPitch);
  std::uint64_t start =
      product(origin[0], elementBytes) + product(origin[1], rowPitch) + product(origin[2], slicePitch);
  return {start, rowBytes, extent[1], extent[2], rowPitch, slicePitch};
}

Region Region::movedBy(std::uint64_t offsetBytes) const {
  if (empty())
    return {};
  Region moved = *this;
  moved.start_ += offsetBytes;
  moved.end_ += offsetBytes;
  return moved;
}

Region Region::from(const void* pointer) const {
  return pointer == nullptr || addressOf(pointer) >= tooLarge ? Region{} : movedBy(addressOf(pointer));
}

std::uint64_t Region::nextByte(std::uint64_t position) const {
  if (position <= start_ || position >= end_)
    return std::clamp(position, start_, end_);
  std::uint64_t slice = (position - start_) / slicePitch_;
  std::uint64_t row = slice * rows_ + std::min((position - start_) % slicePitch_ / rowPitch_, rows_ - 1);
  return position < rowStart(row) + rowBytes_ ? position : rowStart(row + 1);
}

bool Region::overlaps(const Region& other) const {
  // Each in turn skips to the other's next byte, until they meet or one runs out.
  for (std::uint64_t position = std::max(start_, other.start_); position < std::min(end_, other.end_);) {
    std::uint64_t ours = nextByte(position);
    if (ours >= other.end_)
      return false;
    position = other.nextByte(ours);
    if (position == ours)
      return true;
  }
  return false;
}

bool Region::covers(const Region& other) const {
  return *this == other || (rowCount() == 1 && start_ <= other.start_ && other.end_ <= end_);
}

} // namespace clarify::watch

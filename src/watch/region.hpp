#pragma once

#include <cstddef>
#include <cstdint>

namespace clarify::watch {

/// Bytes of a memory object or of the host: rows in slices, ascending and apart. One that cannot exist is empty.
class Region {
public:
  Region() = default;
  Region(std::uint64_t start, std::uint64_t sizeBytes) : Region(start, sizeBytes, 1, 1, 0, 0) {}
  /// A pitch of 0 means that there are no gaps.
  Region(std::uint64_t start, std::uint64_t rowBytes, std::uint64_t rows, std::uint64_t slices, std::uint64_t rowPitch,
         std::uint64_t slicePitch);

  /// Every address.
  static Region everything() { return {0, std::uint64_t{1} << 57}; }
  /// The box of a rectangle transfer, whose first coordinates count `elementBytes`. The arrays may be null.
  static Region box(const std::size_t* origin, const std::size_t* extent, std::size_t rowPitch, std::size_t slicePitch,
                    std::size_t elementBytes = 1);

  std::uint64_t start() const { return start_; }
  std::uint64_t end() const { return end_; }
  std::uint64_t span() const { return end_ - start_; }
  std::uint64_t rowBytes() const { return rowBytes_; }
  std::uint64_t rowCount() const { return rows_ * slices_; }
  std::uint64_t rowStart(std::uint64_t row) const {
    return start_ + row / rows_ * slicePitch_ + row % rows_ * rowPitch_;
  }
  std::uint64_t sizeBytes() const { return rowBytes_ * rowCount(); }
  bool empty() const { return start_ == end_; }

  Region movedBy(std::uint64_t offsetBytes) const;
  /// The same offsets from a host pointer; empty if that is null.
  Region from(const void* pointer) const;

  bool overlaps(const Region& other) const;
  /// May say no for a region that has gaps.
  bool covers(const Region& other) const;
  bool operator==(const Region&) const = default;

private:
  /// The first of its bytes at or after `position`, or `end()`.
  std::uint64_t nextByte(std::uint64_t position) const;

  std::uint64_t start_ = 0;
  std::uint64_t end_ = 0;
  std::uint64_t rowBytes_ = 0;
  std::uint64_t rows_ = 0;
  std::uint64_t slices_ = 0;
  std::uint64_t rowPitch_ = 0;
  std::uint64_t slicePitch_ = 0;
};

inline std::uint64_t addressOf(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }
inline const std::byte* bytesAt(std::uint64_t address) { return reinterpret_cast<const std::byte*>(address); }

} // namespace clarify::watch

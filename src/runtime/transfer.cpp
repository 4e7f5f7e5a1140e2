#include "runtime/transfer.hpp"

#include "runtime/buffer_shadow.hpp"
#include "runtime/worker_pool.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

namespace clarify::runtime {
namespace {

/// A multiple of every pattern's size.
constexpr std::uint64_t shareBytes = 128 << 10;
constexpr std::uint64_t minSharedBytes = 4 * shareBytes;
constexpr std::size_t fillBlockBytes = 512;

/// A run of bytes within one row.
struct Piece {
  std::uint64_t x = 0;
  std::uint64_t row = 0;
  std::uint64_t slice = 0;
  std::uint64_t sizeBytes = 0;

  std::byte* in(const Placement& box) const {
    return box.start + slice * box.slicePitchBytes + row * box.rowPitchBytes + x;
  }
};

std::byte* startOfRow(const Placement& box, const Size3& extent, std::uint64_t index) {
  return Piece{.row = index % extent[1], .slice = index / extent[1]}.in(box);
}

bool isContiguous(const Placement& box, const Size3& extent) {
  return (extent[1] == 1 || box.rowPitchBytes == extent[0]) &&
         (extent[2] == 1 || box.slicePitchBytes == extent[0] * extent[1]);
}

/// Visits the box's bytes from `begin` to `end`, counted as if it had no gaps.
template <class Visit> void visitPieces(const Size3& extent, std::uint64_t begin, std::uint64_t end, Visit& visit) {
  std::uint64_t rows = begin / extent[0];
  for (Piece piece{begin % extent[0], rows % extent[1], rows / extent[1]}; begin < end; piece.x = 0) {
    piece.sizeBytes = std::min(extent[0] - piece.x, end - begin);
    visit(piece);
    begin += piece.sizeBytes;
    if (++piece.row == extent[1]) {
      piece.row = 0;
      ++piece.slice;
    }
  }
}

template <class Visit> void sharePieces(const Size3& extent, Visit visit) {
  std::uint64_t total = volume(extent);
  if (total == 0)
    return;
  if (total < minSharedBytes)
    return visitPieces(extent, 0, total, visit);
  std::atomic<std::uint64_t> next = 0;
  runOnWorkers([&] {
    for (std::uint64_t begin = 0; (begin = next.fetch_add(shareBytes)) < total;)
      visitPieces(extent, begin, std::min(begin + shareBytes, total), visit);
  });
}

/// Visits each row on this thread, or the whole box at once if neither placement has gaps.
template <class Visit>
void visitRuns(const Placement& first, const Placement& second, const Size3& extent, Visit visit) {
  const bool contiguous = isContiguous(first, extent) && isContiguous(second, extent);
  if (volume(extent) > 0)
    visitPieces(contiguous ? Size3{volume(extent), 1, 1} : extent, 0, volume(extent), visit);
}

void followCopy(const Placement& to, const Placement& from, const Size3& extent) {
  if (to.shadow && from.shadow && from.shadow->hasGaps())
    visitRuns(to, from, extent,
              [&](const Piece& run) { to.shadow->copy(run.in(to), *from.shadow, run.in(from), run.sizeBytes); });
  else if (to.shadow && to.shadow->noteWrite())
    visitRuns(to, to, extent, [&](const Piece& run) { to.shadow->markWritten(run.in(to), run.sizeBytes); });
}

} // namespace

Pattern::Pattern(const void* bytes, std::size_t sizeBytes) : sizeBytes_(sizeBytes) {
  std::memcpy(bytes_.data(), bytes, sizeBytes);
}

void copyBox(const Placement& to, const Placement& from, const Size3& extent) {
  followCopy(to, from, extent);
  bool contiguous = isContiguous(to, extent) && isContiguous(from, extent);
  sharePieces(contiguous ? Size3{volume(extent), 1, 1} : extent, [&](const Piece& piece) {
    // Lent memory may be read or written onto itself.
    if (piece.in(to) != piece.in(from))
      std::memmove(piece.in(to), piece.in(from), piece.sizeBytes);
  });
}

void fillBox(const Placement& to, const Size3& extent, const Pattern& pattern) {
  followCopy(to, {}, extent);
  std::span<const std::byte> bytes = pattern.bytes();
  std::array<std::byte, fillBlockBytes> block{};
  for (std::size_t i = 0; i < block.size(); ++i)
    block[i] = bytes[i & (bytes.size() - 1)];
  bool isOneByte = std::ranges::count(bytes, bytes[0]) == std::ssize(bytes);

  sharePieces(isContiguous(to, extent) ? Size3{volume(extent), 1, 1} : extent, [&](const Piece& piece) {
    std::byte* out = piece.in(to);
    std::uint64_t left = piece.sizeBytes;
    if (isOneByte) {
      std::fill_n(out, left, block[0]);
      return;
    }
    for (; left >= fillBlockBytes; left -= fillBlockBytes, out += fillBlockBytes)
      std::memcpy(out, block.data(), fillBlockBytes);
    std::memcpy(out, block.data(), left);
  });
}

void checkReadBack(const Placement& from, const Size3& extent, report::CallSite site) {
  if (from.shadow && from.shadow->hasGaps())
    visitRuns(from, from, extent,
              [&](const Piece& run) { from.shadow->checkReadBack(run.in(from), run.sizeBytes, site); });
}

void followMap(const Placement& mapped, std::size_t sizeBytes, bool reads, bool writes, report::CallSite site) {
  if (reads)
    checkReadBack(mapped, {sizeBytes, 1, 1}, site);
  if (mapped.shadow && writes)
    mapped.shadow->markWritten(mapped.start, sizeBytes);
}

bool boxesOverlap(const Placement& first, const Placement& second, const Size3& extent) {
  if (volume(extent) == 0)
    return false;
  std::uint64_t rows = extent[1] * extent[2];
  auto endsBefore = [&](const Placement& box, std::uint64_t row, const Placement& other, std::uint64_t otherRow) {
    return std::less_equal()(startOfRow(box, extent, row) + extent[0], startOfRow(other, extent, otherRow));
  };
  if (endsBefore(first, rows - 1, second, 0) || endsBefore(second, rows - 1, first, 0))
    return false;
  for (std::uint64_t i = 0, j = 0; i < rows && j < rows;) {
    if (endsBefore(first, i, second, j))
      ++i;
    else if (endsBefore(second, j, first, i))
      ++j;
    else
      return true;
  }
  return false;
}

} // namespace clarify::runtime

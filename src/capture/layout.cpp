#include "capture/layout.hpp"

#include "capture/framing.hpp"

#include <CL/cl.h>

#include <algorithm>

namespace clarify::capture {
namespace {

/// Wide enough for sums of products of numbers up to `maxObjectBytes`.
using Wide = unsigned __int128;

bool isModest(const Size3& size) { return std::ranges::max(size) <= maxObjectBytes; }

const Image* imageIn(const Memory* memory) { return memory != nullptr && memory->image ? &*memory->image : nullptr; }

bool holds(const Image& image, const Size3& origin, const Size3& region) {
  return std::ranges::all_of(std::array{0, 1, 2},
                             [&](int axis) { return origin[axis] + region[axis] <= image.extent[axis]; });
}

std::optional<Rows> rowsOf(const Transfer& transfer, const Place& place, const Memory* memory, const Memory* opposite) {
  const Size3& region = transfer.region;
  if (!isModest(region) || !isModest(place.origin) || std::ranges::min(region) == 0)
    return std::nullopt;
  const Image* own = imageIn(memory);
  const Image* image = own != nullptr ? own : imageIn(opposite);
  std::uint64_t pixelBytes = image != nullptr ? image->pixelBytes : 1;
  Wide rowBytes = region[0] * pixelBytes;
  Wide rowPitch = place.rowPitch;
  Wide slicePitch = place.slicePitch;
  if (own != nullptr) {
    if (!holds(*own, place.origin, region))
      return std::nullopt;
    rowPitch = std::max(own->rowPitch, own->extent[0] * pixelBytes);
    slicePitch = rowPitch * own->extent[1];
  } else if (image != nullptr && image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
    rowPitch = slicePitch != 0 ? slicePitch : rowPitch;
    slicePitch = 0;
  }
  rowPitch = rowPitch != 0 ? rowPitch : rowBytes;
  // Drivers return any slice pitch for an image that has no slices.
  bool needsSlicePitch = region[2] > 1 || place.origin[2] != 0;
  slicePitch = slicePitch != 0 && needsSlicePitch ? slicePitch : rowPitch * region[1];
  if (rowPitch < rowBytes || slicePitch < rowPitch * region[1] || slicePitch > maxObjectBytes)
    return std::nullopt;

  Wide start =
      place.origin[0] * (own != nullptr ? pixelBytes : 1) + place.origin[1] * rowPitch + place.origin[2] * slicePitch;
  Wide end = start + (region[1] - 1) * rowPitch + (region[2] - 1) * slicePitch + rowBytes;
  if (end > (memory != nullptr && own == nullptr ? memory->sizeBytes : maxObjectBytes))
    return std::nullopt;
  return Rows{.start = static_cast<std::uint64_t>(start) + (memory != nullptr ? memory->offsetBytes : 0),
              .rowBytes = static_cast<std::uint64_t>(rowBytes),
              .rows = region[1],
              .slices = region[2],
              .rowPitch = static_cast<std::uint64_t>(rowPitch),
              .slicePitch = static_cast<std::uint64_t>(slicePitch)};
}

} // namespace

std::optional<Rows> sourceRowsOf(const Transfer& transfer, Ends ends) {
  return rowsOf(transfer, transfer.source, ends.source, ends.destination);
}

std::optional<Rows> destinationRowsOf(const Transfer& transfer, Ends ends) {
  return rowsOf(transfer, transfer.destination, ends.destination, ends.source);
}

std::optional<Rows> hostRowsOf(const Transfer& transfer, Ends ends) {
  switch (transfer.kind) {
  case Transfer::Kind::Read:
  case Transfer::Kind::Map: return destinationRowsOf(transfer, ends);
  case Transfer::Kind::Write:
  case Transfer::Kind::Unmap: return sourceRowsOf(transfer, ends);
  default: return std::nullopt;
  }
}

bool isWellFormed(const Transfer& transfer, Ends ends) {
  std::optional<Rows> destination = destinationRowsOf(transfer, ends);
  bool hasSource = ends.source != nullptr;
  bool hasDestination = ends.destination != nullptr;
  if (transfer.kind == Transfer::Kind::Fill) {
    constexpr std::size_t longestPattern = 128;
    std::size_t size = transfer.pattern.size();
    return destination && hasDestination && !hasSource && std::has_single_bit(size) && size <= longestPattern &&
           (ends.destination->image ? size == sizeof(cl_float4) : destination->rowBytes % size == 0);
  }
  bool toHost = transfer.kind == Transfer::Kind::Read || transfer.kind == Transfer::Kind::Map;
  bool fromHost = transfer.kind == Transfer::Kind::Write || transfer.kind == Transfer::Kind::Unmap;
  std::optional<Rows> source = sourceRowsOf(transfer, ends);
  return source && destination && source->rowBytes == destination->rowBytes && hasSource != fromHost &&
         hasDestination != toHost;
}

std::optional<std::uint64_t> spanOf(const Image& image) {
  constexpr std::uint32_t widestPixel = 16;
  if (!isModest(image.extent) || std::ranges::min(image.extent) == 0 || image.pixelBytes == 0 ||
      image.pixelBytes > widestPixel || image.rowPitch > maxObjectBytes)
    return std::nullopt;
  Wide rowBytes = image.extent[0] * image.pixelBytes;
  Wide span = std::max<Wide>(image.rowPitch, rowBytes) * (Wide{image.extent[1]} * image.extent[2] - 1) + rowBytes;
  return span <= maxObjectBytes ? std::optional(static_cast<std::uint64_t>(span)) : std::nullopt;
}

Transfer withMappedPitches(Transfer map, const End& end) {
  map.destination.rowPitch = end.rowPitch;
  map.destination.slicePitch = end.slicePitch;
  return map;
}

} // namespace clarify::capture

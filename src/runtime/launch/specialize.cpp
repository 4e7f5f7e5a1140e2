#include "runtime/launch/specialize.hpp"

#include "compiler/device_limits.hpp"
#include "report/reporter.hpp"
#include "support/volume.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <sstream>
#include <string_view>
#include <utility>

namespace clarify::runtime {
namespace {

using compiler::GangShape;
using compiler::Specialization;

constexpr std::uint64_t widestVector = 16;

/// `CLARIFY_GANG=<lanes>x<rows>`, for testing the vectoriser. Anything that is no valid shape leaves the choice open.
GangShape forcedGang() {
  const char* setting = std::getenv("CLARIFY_GANG");
  std::istringstream text(setting ? setting : "");
  GangShape gang{0, 0};
  char cross = 0;
  text >> gang.lanes >> cross >> gang.rows;
  const bool valid = cross == 'x' && std::has_single_bit(gang.lanes) && std::has_single_bit(gang.rows) &&
                     gang.lanes <= 16 && gang.rows <= GangShape::maxWidth / gang.lanes &&
                     (gang.lanes > 1 || gang.rows == 1);
  return valid ? gang : GangShape{0, 0};
}

/// Few classes, so that few variants are compiled. A short range gets narrow gangs, of which there are more to share
/// out.
std::uint64_t coarseSize(const NdRange& range, unsigned d) {
  const std::uint64_t size = range.global[d];
  // A few groups of one work-item are how a kernel that is written for CPUs asks for one thread each.
  if (range.local == Size3{1, 1, 1} && volume(range.global) <= 2 * widestVector)
    return 1;
  if (d == 0 && size >= 4 * GangShape::maxWidth)
    return GangShape::maxWidth;
  // Rows that follow each other in memory suit the prefetcher, if they fill their gangs.
  for (std::uint64_t width = GangShape::maxWidth; d == 0 && range.dimensions > 1 && width > widestVector; width /= 2)
    if (size >= width && (width - 1 - (size - 1) % width) * 6 <= size)
      return width;
  return range.dimensions == 1 && size > 1 ? widestVector : std::bit_ceil(std::min(size, widestVector));
}

/// Libraries pass strides as arguments, and only a stride that is known to be 1 makes vector accesses.
bool isOne(std::string_view bytes) {
  constexpr std::string_view one("\1\0\0\0\0\0\0\0", 8);
  return (bytes.size() == 4 || bytes.size() == 8) && one.starts_with(bytes);
}

void describeArguments(const std::vector<Argument>& arguments, Specialization& facts) {
  facts.parameters.assign(arguments.size(), {});
  facts.smallMemory = true;
  for (std::uint32_t i = 0; i < arguments.size(); ++i) {
    compiler::ParameterFacts& parameter = facts.parameters[i];
    if (const auto* memory = std::get_if<MemoryArgument>(&arguments[i]))
      parameter.value = memory->offsetBytes != 0;
    else if (const auto* image = std::get_if<ImageView>(&arguments[i]))
      parameter.value = std::uint64_t{image->channelOrder} << 32 | image->channelType;
    else if (const auto* sampler = std::get_if<SamplerArgument>(&arguments[i]))
      parameter.value = sampler->bits;
    else if (const auto* scalar = std::get_if<ValueArgument>(&arguments[i]); scalar && isOne(scalar->bytes))
      parameter.value = parameter.known = true;

    parameter.aliasClass = i;
    const Span span = memoryOf(arguments[i]);
    facts.smallMemory &= span.end - span.begin < Specialization::smallLimit;
    for (std::uint32_t earlier = 0; earlier < i && span.begin != span.end; ++earlier) {
      const Span other = memoryOf(arguments[earlier]);
      if (other.end <= span.begin || span.end <= other.begin)
        continue;
      const auto [kept, dropped] = std::minmax({parameter.aliasClass, facts.parameters[earlier].aliasClass});
      for (std::uint32_t member = 0; member <= i; ++member)
        if (facts.parameters[member].aliasClass == dropped)
          facts.parameters[member].aliasClass = kept;
    }
  }
}

} // namespace

Span memoryOf(const Argument& argument) {
  if (const auto* memory = std::get_if<MemoryArgument>(&argument)) {
    const auto begin = reinterpret_cast<std::uint64_t>(memory->base);
    return {begin, begin + memory->sizeBytes};
  }
  const auto* image = std::get_if<ImageView>(&argument);
  if (!image)
    return {};
  constexpr std::uint64_t widestPixelBytes = 16;
  const std::uint64_t rowBytes = image->rowPitchBytes ? image->rowPitchBytes : image->width * widestPixelBytes;
  return {image->address, image->address + (std::max(image->depth, image->layers) - 1) * image->slicePitchBytes +
                              image->height * rowBytes};
}

Size3 chooseLocalSize(const Size3& global) {
  // Powers of two first: they fill gangs, and ranges of many sizes then share one compiled kernel.
  constexpr std::uint64_t preferredItems = 256;
  Size3 local{1, 1, 1};
  std::uint64_t room = preferredItems;
  for (unsigned d = 0; d < 3 && global[d] != 0; ++d) {
    const std::uint64_t most = d == 0 && global[1] > 1 ? GangShape::maxWidth : room;
    local[d] = std::min(global[d] & -global[d], std::bit_floor(most));
    for (std::uint64_t size = std::min(most, global[d]); d == 0 && local[d] < widestVector && size > local[d]; --size)
      if (global[d] % size == 0)
        local[d] = size;
    room /= local[d];
  }
  return local;
}

std::vector<Size3> uniformLocalSizes(const Size3& global, std::uint64_t mostItems) {
  std::vector<Size3> sizes{{1, 1, 1}};
  for (unsigned d = 0; d < 3; ++d) {
    for (std::size_t i = 0, count = sizes.size(); i < count; ++i)
      for (Size3 size = sizes[i]; ++size[d] <= global[d] && volume(size) <= mostItems;)
        if (global[d] % size[d] == 0)
          sizes.push_back(size);
  }
  return sizes;
}

RangePart rangePart(const NdRange& range, unsigned edges) {
  RangePart part{.localSize = range.local};
  for (unsigned d = 0; d < 3; ++d) {
    part.groupCount[d] = range.global[d] / range.local[d];
    if (edges >> d & 1) {
      part.firstGroup[d] = part.groupCount[d];
      part.localSize[d] = range.global[d] % range.local[d];
      part.groupCount[d] = part.localSize[d] != 0;
    }
  }
  return part;
}

void specialize(const Launch& launch, const RangePart& part, Specialization& facts) {
  static const GangShape gang = forcedGang();
  static const char* const plain = std::getenv("CLARIFY_PLAIN");
  const NdRange& range = launch.range;
  facts.kernelIndex = launch.kernelIndex;
  facts.checks = report::enabledChecks();
  facts.plain = launch.plain || (plain && std::string_view(plain) == "1");
  facts.forcedGang = gang;
  facts.refutedClaims = 0;
  facts.suppliesValues = true;
  facts.subGroupSize = range.subGroupSize;
  facts.dimensions = range.dimensions;
  facts.localSize = part.localSize;
  facts.enqueuedLocalSize = range.local;
  facts.uniformGroups = facts.zeroOffset = facts.smallIds = true;
  for (unsigned d = 0; d < 3; ++d) {
    facts.coarseGlobalSize[d] = coarseSize(range, d);
    facts.uniformGroups &=
        part.groupCount[d] * range.local[d] == range.global[d] && part.localSize[d] == range.local[d];
    facts.zeroOffset &= range.offset[d] == 0;
    facts.smallIds &= range.offset[d] + range.global[d] < Specialization::smallLimit;
  }
  describeArguments(launch.arguments, facts);
}

void forgetLocalSize(Specialization& facts) {
  facts.localSize = facts.enqueuedLocalSize = {};
  facts.uniformGroups = true;
}

void forgetValues(Specialization& facts) {
  for (compiler::ParameterFacts& parameter : facts.parameters)
    if (std::exchange(parameter.known, false)) {
      parameter.value = facts.refutedClaims = 0;
      facts.suppliesValues = false;
    }
}

} // namespace clarify::runtime

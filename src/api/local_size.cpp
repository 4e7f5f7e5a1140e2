#include "api/local_size.hpp"

#include "api/capabilities.hpp"
#include "api/memory_rules.hpp"
#include "support/rounding.hpp"
#include "support/volume.hpp"

#include <algorithm>
#include <cmath>

namespace clarify::api {
namespace {

using compiler::KernelInfo;
using runtime::NdRange;

constexpr std::size_t maxSuggestions = 4;

bool fitsEachDimension(const Size3& local) { return std::ranges::equal(local, maxWorkItemSizes(), std::less_equal()); }
bool fitsDevice(const Size3& local) {
  return fitsEachDimension(local) && volume(local) <= deviceLimit(CL_DEVICE_MAX_WORK_GROUP_SIZE);
}

/// The workable sizes that are nearest to the one asked for, by ratio.
std::string suggestLocalSizes(const NdRange& range) {
  auto distance = [&](const Size3& size) {
    double sum = 0;
    for (unsigned i = 0; i < 3; ++i)
      sum += std::pow(std::log2(size[i]) - std::log2(std::max<std::uint64_t>(range.local[i], 1)), 2);
    return sum;
  };
  std::vector<Size3> sizes = runtime::uniformLocalSizes(range.global, deviceLimit(CL_DEVICE_MAX_WORK_GROUP_SIZE));
  std::erase_if(sizes, std::not_fn(fitsEachDimension));
  std::ranges::sort(sizes, {}, [&](const Size3& size) { return std::pair(distance(size), size); });
  sizes.resize(std::min(sizes.size(), maxSuggestions));
  std::string list;
  for (const Size3& size : sizes)
    list += (list.empty() ? "" : ", ") + formatSizes(size, range.dimensions);
  return fmt::format("local sizes that would work: {}, or NULL to have one chosen", list);
}

std::string suggestPadding(const NdRange& range) {
  Size3 padded{};
  for (unsigned i = 0; i < 3; ++i)
    padded[i] = roundUp(range.global[i], range.local[i]);
  return fmt::format("round the global size up to {} and have the extra work-items do nothing",
                     formatSizes(padded, range.dimensions));
}

} // namespace

Size3 fitLocalSize(Size3 local) {
  while (!fitsDevice(local) && volume(local) > 1) {
    std::uint64_t& last = local[2] > 1 ? local[2] : local[1] > 1 ? local[1] : local[0];
    std::uint64_t factor = 2;
    while (last % factor != 0)
      ++factor;
    last /= factor;
  }
  return local;
}

void requireLocalSize(const KernelInfo& kernel, const NdRange& range) {
  bool isFixed = kernel.requiredLocalSize[0] != 0;
  auto refuse = [&](cl_int code, const std::string& reason, const std::string& advice) {
    throw ApiError{code,
                   fmt::format("the local size {} of kernel `{}` {}", formatSizes(range.local, range.dimensions),
                               kernel.name, reason),
                   advice};
  };
  auto otherSizes = [&] { return isFixed ? "change the kernel's reqd_work_group_size" : suggestLocalSizes(range); };

  if (isFixed && range.local != kernel.requiredLocalSize)
    refuse(CL_INVALID_WORK_GROUP_SIZE, "is not its reqd_work_group_size, " + formatSizes(kernel.requiredLocalSize),
           "the only local size that would work is " + formatSizes(kernel.requiredLocalSize));
  if (!fitsEachDimension(range.local))
    refuse(CL_INVALID_WORK_ITEM_SIZE,
           "exceeds CL_DEVICE_MAX_WORK_ITEM_SIZES, " + formatSizes(maxWorkItemSizes(), range.dimensions), otherSizes());
  const std::uint64_t maxWorkGroupSize = deviceLimit(CL_DEVICE_MAX_WORK_GROUP_SIZE);
  if (std::uint64_t items = volume(range.local); items == 0 || items > maxWorkGroupSize)
    refuse(CL_INVALID_WORK_GROUP_SIZE,
           fmt::format("makes groups of {} work-items, but they must have from 1 to CL_KERNEL_WORK_GROUP_SIZE, {}",
                       items, maxWorkGroupSize),
           otherSizes());
  for (unsigned i = 0; i < 3 && kernel.uniformGroupsOnly; ++i)
    if (range.global[i] % range.local[i] != 0)
      refuse(CL_INVALID_WORK_GROUP_SIZE,
             "does not divide the global size " + formatSizes(range.global, range.dimensions),
             isFixed ? suggestPadding(range) : suggestLocalSizes(range) + "; or " + suggestPadding(range));
}

} // namespace clarify::api

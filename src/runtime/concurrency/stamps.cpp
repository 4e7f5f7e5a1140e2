#include "runtime/concurrency/stamps.hpp"

#include "support/rounding.hpp"
#include "support/volume.hpp"

namespace clarify::runtime {
namespace {

using compiler::StampLayout;
namespace record = compiler::record;

constexpr int stampBits = 64 - record::stampShift;
constexpr int mostCounterBits = 16;
constexpr int ampleCounterBits = 12;
/// Left unused where possible, so that many launches pass before shadow memory must be cleared.
constexpr int spareBits = 8;

bool isFull(const StampLayout::Counter& counter, std::uint64_t stamp) { return (stamp & counter.mask) == counter.mask; }

} // namespace

Stamps::Stamps(const NdRange& range, const compiler::KernelCode& code)
    : range_(range), unitsAreItems_(code.tiling.kind == compiler::Tiling::Kind::Gangs),
      countsEpochs_(code.concurrency.countsEpochs), countsSubEpochs_(code.concurrency.countsSubEpochs),
      unitCounts_(range.global) {
  for (unsigned d = 0; d < 3 && !unitsAreItems_; ++d)
    unitCounts_[d] = ceilDivide(range.global[d], range.local[d]);
  const int itemBits = unitsAreItems_ ? 0 : static_cast<int>(std::bit_width(volume(range.local) - 1));
  const int freeBits = std::max(0, stampBits - itemBits - static_cast<int>(std::bit_width(volume(unitCounts_))));
  const int counters = std::max(1, countsEpochs_ + countsSubEpochs_ + code.concurrency.synchronizes);
  const int counterBits =
      std::min({mostCounterBits, freeBits / counters, std::max(ampleCounterBits, (freeBits - spareBits) / counters)});

  std::uint64_t step = std::uint64_t{1} << (record::stampShift + itemBits);
  const auto place = [&](StampLayout::Counter& counter, bool counts) {
    counter.step = step;
    step <<= counts ? counterBits : 0;
    counter.mask = step - counter.step;
  };
  place(layout_.tick, code.concurrency.synchronizes);
  place(layout_.subEpoch, countsSubEpochs_);
  place(layout_.epoch, countsEpochs_);
  layout_.unitStep = step;
}

bool Stamps::claimUnits(std::uint64_t& next) {
  const std::uint64_t first = next / layout_.unitStep + 1;
  const std::uint64_t end = first + volume(unitCounts_);
  layout_.firstUnit = first * layout_.unitStep;
  next = end * layout_.unitStep - 1;
  return end - 1 <= ~std::uint64_t{0} / layout_.unitStep;
}

WorkItem Stamps::workItem(std::uint64_t stamp) const {
  WorkItem item{unflatten((stamp - layout_.firstUnit) / layout_.unitStep, unitCounts_), {}};
  Size3 size{};
  for (unsigned d = 0; d < 3; ++d) {
    if (unitsAreItems_) {
      item.local[d] = item.group[d] % range_.local[d];
      item.group[d] /= range_.local[d];
    }
    size[d] = std::min(range_.local[d], range_.global[d] - item.group[d] * range_.local[d]);
  }
  if (!unitsAreItems_)
    item.local = unflatten(itemInUnit(stamp), size);
  return item;
}

Scope Stamps::unitDistance(std::uint64_t a, std::uint64_t b) const {
  if (unitStart(a) != unitStart(b))
    return Scope::Device;
  const std::uint64_t differences = itemInUnit(a ^ b);
  return differences == 0 ? Scope::WorkItem : differences < range_.subGroupSize ? Scope::SubGroup : Scope::WorkGroup;
}

Scope Stamps::distance(std::uint64_t a, std::uint64_t b) const {
  if (!unitsAreItems_ || unitStart(a) == unitStart(b))
    return unitDistance(a, b);
  const WorkItem first = workItem(a);
  const WorkItem second = workItem(b);
  const auto subGroup = [&](const Size3& id) {
    return ((id[2] * range_.local[1] + id[1]) * range_.local[0] + id[0]) / range_.subGroupSize;
  };
  if (first.group != second.group)
    return Scope::Device;
  return subGroup(first.local) == subGroup(second.local) ? Scope::SubGroup : Scope::WorkGroup;
}

bool Stamps::precedes(std::uint64_t stamp, bool writes, const Moment& later) const {
  stamp &= record::stampMask;
  const Scope apart = unitDistance(stamp, later.stamp);
  if (apart == Scope::Device)
    return false;
  if (stamp < (writes ? later.fenced : epochStart(later.stamp)) ||
      (countsEpochs_ && isFull(layout_.epoch, later.stamp)))
    return true;
  if (apart == Scope::WorkItem)
    return stamp <= later.stamp;
  return apart == Scope::SubGroup && countsSubEpochs_ &&
         (stamp < (writes ? later.subFenced : subEpochStart(later.stamp)) || isFull(layout_.subEpoch, later.stamp));
}

} // namespace clarify::runtime

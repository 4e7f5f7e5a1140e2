#pragma once

#include "runtime/launch/dispatch.hpp"

namespace clarify::runtime {

using compiler::Scope;

/// A point in a work-item's life, with the least stamps since its last barriers that fenced the memory in question.
struct Moment {
  std::uint64_t stamp;
  std::uint64_t fenced;
  std::uint64_t subFenced;
};

/// Lays out the stamps of one launch, and reads them. A whole record may be given for a stamp.
class Stamps {
public:
  Stamps(const NdRange& range, const compiler::KernelCode& code);

  const compiler::StampLayout& layout() const { return layout_; }
  /// Numbers the units on from `next` and advances it. False if they no longer fit.
  bool claimUnits(std::uint64_t& next);

  std::uint64_t unitStart(std::uint64_t stamp) const { return stamp & -layout_.unitStep; }
  std::uint64_t epochStart(std::uint64_t stamp) const { return stamp & -layout_.epoch.step; }
  std::uint64_t subEpochStart(std::uint64_t stamp) const { return stamp & -layout_.subEpoch.step; }
  std::uint64_t itemInUnit(std::uint64_t stamp) const {
    return (stamp & (layout_.tick.step - 1)) >> compiler::record::stampShift;
  }
  /// The same for all stamps of one work-item.
  std::uint64_t identity(std::uint64_t stamp) const { return unitStart(stamp) | itemInUnit(stamp); }
  WorkItem workItem(std::uint64_t stamp) const;

  /// The narrowest scope that holds both, taking a unit for a group.
  Scope unitDistance(std::uint64_t a, std::uint64_t b) const;
  /// The narrowest scope that holds both.
  Scope distance(std::uint64_t a, std::uint64_t b) const;

  /// Whether program order or a barrier puts the access at `stamp` before `later`. Any barrier does so for a load,
  /// whose value has arrived by then; for a store it must fence the memory.
  bool precedes(std::uint64_t stamp, bool writes, const Moment& later) const;

private:
  const NdRange& range_;
  bool unitsAreItems_;
  bool countsEpochs_;
  bool countsSubEpochs_;
  Size3 unitCounts_;
  compiler::StampLayout layout_{};
};

} // namespace clarify::runtime

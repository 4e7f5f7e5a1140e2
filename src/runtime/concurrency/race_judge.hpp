#pragma once

#include "runtime/concurrency/shadow.hpp"
#include "runtime/concurrency/sync_log.hpp"

namespace clarify::runtime {

/// Two records of one cell that nothing orders. The first writes, and has the lower site if both do.
struct Race {
  std::uint64_t write;
  std::uint64_t other;
  std::uint64_t offsetBytes; ///< In the object of `write`.
  bool crossesGroups;        ///< This example does, or another of the same sites.

  auto operator<=>(const Race&) const = default;
};

struct RaceSites {
  bool sameValue;
  std::uint32_t write;
  std::uint32_t other;

  auto operator<=>(const RaceSites&) const = default;
};

/// The least example of each pair of sites.
using Races = std::map<RaceSites, Race>;
void addRace(Races& races, const RaceSites& sites, const Race& race);

/// One worker's slow path: holds an access against all records of its cell, and decides which to keep.
///
/// Workers share the cells of global memory. Generated code exchanges a record atomically, and the judge holds the
/// cell, so of two accesses one always sees the other.
class RaceJudge {
public:
  RaceJudge(const compiler::KernelCode& code, const Stamps& stamps, const Shadow& shadow, SyncLog& log, unsigned worker)
      : code_(code), plan_(code.concurrency), details_(plan_.details()), stamps_(stamps), shadow_(shadow), log_(log),
        cells_(shadow.cells(worker)) {}

  std::uint64_t* const* cells() const { return cells_.data(); }
  const Races& races() const { return races_; }

  void judge(std::uint64_t cellIndex, std::uint64_t access, const Moment& moment);

private:
  class History;

  std::uint32_t siteOf(std::uint64_t record) const { return details_.siteOf(record); }
  bool isLocal(std::uint64_t record) const { return code_.isLocalAccess(siteOf(record)); }
  History load(std::uint64_t* cell, std::uint64_t first, std::uint64_t access, const Moment& moment) const;
  std::uint64_t save(std::uint64_t* cell, const History& kept, bool hadSpares, const Moment& moment) const;
  bool conflict(std::uint64_t a, std::uint64_t b) const;
  bool standsFor(std::uint64_t access, std::uint64_t earlier) const;
  bool storeSameValue(std::uint64_t a, std::uint64_t b) const;
  bool readsOwnValue(std::uint64_t access, const History& history) const;
  bool reportUnlessOrdered(std::uint64_t cellIndex, std::uint64_t access, std::uint64_t earlier, const Moment& moment);
  std::uint64_t summarize(const History& history, const Moment& moment) const;

  const compiler::KernelCode& code_;
  const compiler::ConcurrencyPlan& plan_;
  compiler::record::Details details_;
  const Stamps& stamps_;
  const Shadow& shadow_;
  SyncLog& log_;
  std::vector<std::uint64_t*> cells_;
  Races races_;
  /// The recent work-items that stored a value which another stored too, each at its place in its gang or group.
  std::vector<std::uint64_t> sameValueWriters_;
};

} // namespace clarify::runtime

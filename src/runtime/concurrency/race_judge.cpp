#include "runtime/concurrency/race_judge.hpp"

#include <thread>

namespace clarify::runtime {
namespace {

namespace record = compiler::record;

constexpr std::uint64_t summaryFlags = record::crowded | record::foreign | record::settled;
/// A prime, so that the rows of a gang do not fall on each other.
constexpr std::size_t writerSlots = 16381;

std::uint64_t kindOf(std::uint64_t access) { return access & record::kindMask; }
bool writes(std::uint64_t access) { return access & record::writes; }
bool isPlainStore(std::uint64_t access) { return kindOf(access) == record::writes; }

std::uint64_t read(std::uint64_t& cell) { return std::atomic_ref(cell).load(std::memory_order_relaxed); }
void update(std::uint64_t& cell, std::uint64_t value) {
  if (read(cell) != value)
    std::atomic_ref(cell).store(value, std::memory_order_relaxed);
}

/// Keeps other threads from a cell and its spare records.
class HeldCell {
public:
  HeldCell(std::uint64_t& cell, bool isShared) : cell_(cell), first_(isShared ? take() : read(cell)) {}
  HeldCell(const HeldCell&) = delete;
  HeldCell& operator=(const HeldCell&) = delete;
  ~HeldCell() { cell_.store(first_, std::memory_order_release); }

  std::uint64_t& first() { return first_; }

private:
  /// Generated code can neither replace this record nor pass it by, and so calls the judge.
  static constexpr std::uint64_t held = record::stampMask | record::foreign;

  std::uint64_t take() {
    std::uint64_t first = 0;
    while ((first = cell_.exchange(held, std::memory_order_acquire)) == held)
      std::this_thread::yield();
    return first;
  }

  std::atomic_ref<std::uint64_t> cell_;
  std::uint64_t first_;
};

} // namespace

/// A cell's records. The first is the one that generated code sees.
class RaceJudge::History {
public:
  const std::uint64_t* begin() const { return records_.data(); }
  const std::uint64_t* end() const { return begin() + count_; }
  std::size_t size() const { return count_; }
  std::uint64_t operator[](std::size_t index) const { return records_[index]; }

  void add(std::uint64_t record) {
    if (count_ < records_.size() && std::find(begin(), end(), record) == end())
      records_[count_++] = record;
  }

private:
  std::array<std::uint64_t, 1 + Shadow::spareRecords> records_{};
  unsigned count_ = 0;
};

void addRace(Races& races, const RaceSites& sites, const Race& race) {
  Race& least = races.try_emplace(sites, race).first->second;
  const bool crossesGroups = least.crossesGroups || race.crossesGroups;
  least = std::min(least, race);
  least.crossesGroups = crossesGroups;
}

RaceJudge::History RaceJudge::load(std::uint64_t* cell, std::uint64_t first, std::uint64_t access,
                                   const Moment& moment) const {
  const bool local = isLocal(access);
  History history;
  const auto add = [&](std::uint64_t record) {
    if (local ? record >= moment.fenced && stamps_.unitStart(record) == stamps_.unitStart(access)
              : record >= stamps_.layout().firstUnit)
      history.add(record & ~summaryFlags);
  };
  if (!local && first < stamps_.layout().firstUnit)
    return history;
  if (const std::uint64_t number = (first & details_.hashMask()) >> record::hashShift;
      number && !local && !isPlainStore(first)) {
    first &= ~(details_.hashMask() | summaryFlags);
    add(first);
    add(first + shadow_.differences()[number]);
    return history;
  }
  add(first);
  // Only after a barrier can there be spare records that no flag tells of.
  const bool hasSpares = first & summaryFlags || (plan_.countsEpochs && !isPlainStore(first));
  for (unsigned i = 0; i < Shadow::spareRecords && hasSpares; ++i)
    add(read(shadow_.spare(cell, i)));
  return history;
}

/// Gives the cell's new first record. A pair takes no spare if the first has no use for its hash, which then holds the
/// number of their difference, and if its flags keep generated code from replacing it by less than a store.
std::uint64_t RaceJudge::save(std::uint64_t* cell, const History& kept, bool hadSpares, const Moment& moment) const {
  const std::uint64_t first = kept[0] | summarize(kept, moment);
  if (kept.size() == 2 && first & (record::foreign | record::crowded) && !isPlainStore(first) &&
      !isPlainStore(kept[1]) && !isLocal(first))
    if (const std::uint64_t number =
            shadow_.differences().numberOf(kept[1] - kept[0], details_.hashMask() >> record::hashShift))
      return first | number << record::hashShift;
  const std::size_t spareCount = kept.size() - 1;
  for (unsigned i = 0; i < Shadow::spareRecords && (spareCount > 0 || hadSpares); ++i)
    update(shadow_.spare(cell, i), i < spareCount ? kept[i + 1] : 0);
  return first;
}

bool RaceJudge::conflict(std::uint64_t a, std::uint64_t b) const {
  if (!writes(a | b))
    return false;
  if (!(a & b & record::atomic))
    return true;
  const Scope scope = std::min(plan_.accesses[siteOf(a)].scope, plan_.accesses[siteOf(b)].scope);
  return scope != Scope::Device && scope < stamps_.distance(a, b);
}

/// Whether all that conflicts with `earlier` conflicts with `access`.
bool RaceJudge::standsFor(std::uint64_t access, std::uint64_t earlier) const {
  if (writes(earlier) && !writes(access))
    return false;
  return !(access & record::atomic) ||
         (earlier & record::atomic && plan_.accesses[siteOf(access)].scope <= plan_.accesses[siteOf(earlier)].scope);
}

bool RaceJudge::storeSameValue(std::uint64_t a, std::uint64_t b) const {
  return isPlainStore(a) && isPlainStore(b) && ((a ^ b) & details_.hashMask()) == 0 &&
         !plan_.accesses[siteOf(a)].updates && !plan_.accesses[siteOf(b)].updates;
}

/// Work-items that all store one value may also read it back.
bool RaceJudge::readsOwnValue(std::uint64_t access, const History& history) const {
  const std::uint64_t reader = stamps_.identity(access);
  return !writes(access) && !sameValueWriters_.empty() && sameValueWriters_[reader % writerSlots] == reader &&
         history.size() >= 2 && storeSameValue(history[0], history[1]);
}

/// True if it is reported.
bool RaceJudge::reportUnlessOrdered(std::uint64_t cellIndex, std::uint64_t access, std::uint64_t earlier,
                                    const Moment& moment) {
  const auto rank = [&](std::uint64_t record) { return std::tuple(!writes(record), siteOf(record), record); };
  const auto [write, other] = rank(access) < rank(earlier) ? std::pair(access, earlier) : std::pair(earlier, access);
  const RaceSites sites{storeSameValue(access, earlier), siteOf(write), siteOf(other)};
  // The search is dear, and could only give another example.
  if (plan_.synchronizes && races_.contains(sites))
    return true;
  if (plan_.synchronizes && log_.orders(earlier, writes(earlier), moment, isLocal(access)))
    return false;

  const std::uint32_t object = plan_.accesses[siteOf(write)].object;
  const std::uint64_t* cell = cells_[plan_.accesses[siteOf(access)].object] + cellIndex;
  addRace(races_, sites,
          {write, other, static_cast<std::uint64_t>(cell - cells_[object]) * plan_.objects[object].granuleBytes,
           stamps_.unitStart(write) != stamps_.unitStart(other)});
  if (sites.sameValue) {
    sameValueWriters_.resize(writerSlots);
    for (const std::uint64_t writer : {stamps_.identity(access), stamps_.identity(earlier)})
      sameValueWriters_[writer % writerSlots] = writer;
  }
  return true;
}

std::uint64_t RaceJudge::summarize(const History& history, const Moment& moment) const {
  const std::uint64_t first = history[0];
  std::uint64_t flags = 0;
  bool hasFarPeer = false;
  bool allArePeers = true;
  bool restIsFenced = true;
  for (const std::uint64_t other : history) {
    if (other == first)
      continue;
    const Scope apart = stamps_.unitDistance(first, other);
    flags |= apart == Scope::Device ? record::foreign : other >= moment.fenced ? record::crowded : 0;
    const bool isPeer = kindOf(other) == kindOf(first) && (!conflict(first, other) || storeSameValue(first, other));
    hasFarPeer |= isPeer && apart > (plan_.countsSubEpochs ? Scope::SubGroup : Scope::WorkItem) &&
                  (apart == Scope::Device || stamps_.epochStart(other) == stamps_.epochStart(first));
    allArePeers &= isPeer && (apart == Scope::Device || !(flags & record::foreign) || !plan_.countsSubEpochs);
    restIsFenced &= isPeer || other < moment.fenced;
  }
  const Scope needed = flags & record::foreign ? Scope::Device : Scope::WorkGroup;
  const bool scopesSuffice = std::ranges::all_of(history, [&](std::uint64_t each) {
    return !(each & record::atomic) || plan_.accesses[siteOf(each)].scope >= needed;
  });
  const bool settled = hasFarPeer && scopesSuffice && (flags & record::foreign ? allArePeers : restIsFenced);
  return flags | (settled ? record::settled : 0);
}

void RaceJudge::judge(std::uint64_t cellIndex, std::uint64_t access, const Moment& moment) {
  std::uint64_t* cell = cells_[plan_.accesses[siteOf(access)].object] + cellIndex;
  // The lanes of a gang come one by one, and the first few may have settled the cell for the rest.
  if (const std::uint64_t first = read(*cell);
      kindOf(access) == 0 && first >= stamps_.layout().firstUnit &&
      (first & (record::readByMany | record::kindMask)) == record::readByMany && !isLocal(access))
    return;
  HeldCell held(*cell, !isLocal(access));
  const History history = load(cell, held.first(), access, moment);
  if (readsOwnValue(access, history))
    return;
  History peers;
  History rest;
  for (const std::uint64_t earlier : history) {
    bool ordered = stamps_.precedes(earlier, writes(earlier), moment);
    if (!ordered && conflict(access, earlier))
      ordered = !reportUnlessOrdered(cellIndex, access, earlier, moment);
    if (!ordered || !standsFor(access, earlier))
      (kindOf(earlier) == kindOf(access) ? peers : rest).add(earlier);
  }

  // Of one kind, the two work-items that are furthest apart are enough: no later access follows both by a barrier
  // unless it follows the others too.
  const auto reach = [&](std::uint64_t a, std::uint64_t b) { return stamps_.unitDistance(a, b); };
  History kept;
  if (peers.size() >= 2 && reach(access, peers[0]) <= reach(peers[1], peers[0]) && standsFor(peers[0], access) &&
      (reach(peers[1], peers[0]) == Scope::Device || peers[0] >= stamps_.subEpochStart(access))) {
    kept.add(peers[0]);
    kept.add(peers[1]);
  } else {
    kept.add(access);
    if (peers.size() > 0)
      kept.add(*std::ranges::max_element(peers, {}, [&](std::uint64_t peer) { return reach(access, peer); }));
  }
  for (const bool stores : {true, false})
    for (const std::uint64_t other : rest)
      if (writes(other) == stores)
        kept.add(other);

  held.first() = save(cell, kept, history.size() > 1, moment);
}

} // namespace clarify::runtime

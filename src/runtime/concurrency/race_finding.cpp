#include "runtime/concurrency/race_finding.hpp"

#include <fmt/core.h>

namespace clarify::runtime {
namespace {

using compiler::AddressSpace;
using compiler::MemoryObject;
namespace record = compiler::record;

constexpr std::size_t mostRelatedPlaces = 4;

/// One of a race's two accesses.
struct Side {
  Side(const FaultContext& context, std::uint64_t record)
      : record(record), code(context.dispatch.variant.code),
        access(code.concurrency.accesses[code.concurrency.details().siteOf(record)]), site(context.site(access.site)),
        object(code.objects[code.concurrency.objects[access.object].object]),
        parameter(object.kind == MemoryObject::Kind::Parameter ? &context.kernel().parameters[object.parameter]
                                                               : nullptr) {}

  bool isAtomic() const { return record & record::atomic; }
  bool isLocal() const { return object.space == AddressSpace::Local; }
  bool isLocated() const { return object.kind == MemoryObject::Kind::Null; }
  bool isImage() const { return parameter && parameter->kind == compiler::ParameterKind::Image; }
  const char* fence() const {
    return isLocal() ? "CLK_LOCAL_MEM_FENCE" : isImage() ? "CLK_IMAGE_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
  }

  std::string objectName() const {
    if (isLocated())
      return "memory that a stored pointer leads to";
    const char* kind = isImage() ? "image" : isLocal() ? "local memory" : parameter ? "buffer" : "global variable";
    return fmt::format("{} `{}`", kind, object.name);
  }
  std::string act(const Stamps& stamps) const {
    const char* verb = access.updates ? "read and written" : site.writes ? "written" : "read";
    const WorkItem item = stamps.workItem(record);
    if (access.inCopy)
      return fmt::format("{} by the copy of group ({},{},{})", verb, item.group[0], item.group[1], item.group[2]);
    return fmt::format("{}{} by {}", verb, isAtomic() ? " atomically" : "", describe(item));
  }

  std::uint64_t record;
  const compiler::KernelCode& code;
  const compiler::ShadowedAccess& access;
  const compiler::Site& site;
  const MemoryObject& object;
  const compiler::Parameter* parameter;
};

/// Whether the two accesses are in one group, with a barrier between them.
bool lacksOnlyAFence(const Stamps& stamps, std::uint64_t a, std::uint64_t b) {
  return stamps.distance(a, b) != Scope::Device && stamps.epochStart(a ^ b) % stamps.layout().unitStep != 0;
}

std::string advise(const Stamps& stamps, const Side& write, const Side& other) {
  const Scope apart = stamps.distance(write.record, other.record);
  if (write.isAtomic() && other.isAtomic())
    return fmt::format("atomic operations exclude each other only within their scope: use {} for both",
                       apart == Scope::Device ? "memory_scope_device" : "memory_scope_work_group");
  if (write.site.place == other.site.place &&
      stamps.epochStart(write.record ^ other.record) % stamps.layout().unitStep == 0)
    return write.access.updates
               ? "make the update with an atomic function, or give each work-item an element of its own"
               : "give each work-item an element of its own, or let only one of them store";
  if (apart == Scope::Device)
    return "the two are in different groups, which no barrier can order: use two launches or two buffers, make both "
           "accesses atomic, or hand the data over with a release and an acquire at memory_scope_device";
  if (lacksOnlyAFence(stamps, write.record, other.record))
    return fmt::format("a barrier lies between the two, but its flags lack {}", write.fence());
  const auto [first, second] = std::minmax(write.site.place.line, other.site.place.line);
  const std::string where = write.access.barriersBefore != other.access.barriersBefore
                                ? fmt::format("after line {}, before the loop comes round to line {}", second, first)
                            : first == second ? "between the read and the write, and after the write"
                                              : fmt::format("between lines {} and {}", first, second);
  return fmt::format("put barrier({}) {}, where the whole group reaches it{}", write.fence(), where,
                     apart == Scope::SubGroup ? "; neighbouring work-items need not run in lock-step" : "");
}

std::string describeElement(const Side& side, std::uint64_t offsetBytes) {
  if (side.isImage())
    return "one pixel";
  const std::uint64_t unit =
      side.parameter && side.parameter->sizeBytes ? side.parameter->sizeBytes : side.access.bytes;
  return fmt::format("element {} of `{}` (byte {})", offsetBytes / unit, side.object.name, offsetBytes);
}

report::Finding describeRace(const FaultContext& context, const Stamps& stamps, const Race& race, bool sameValue) {
  const Side write(context, race.write);
  const Side other(context, race.other);
  // The first place tells causes apart, and the fence is missing just before the later read, whichever write it meets.
  const bool leadsWithRead = !other.site.writes && lacksOnlyAFence(stamps, race.write, race.other);
  const Side& leading = leadsWithRead ? other : write;
  const Side& trailing = leadsWithRead ? write : other;
  report::Finding finding = context.finding(Check::DataRace, leading.site, "access", leading.act(stamps));
  if (write.site.place == other.site.place && other.site.callers.empty()) {
    finding.locations.front().label += fmt::format(", and {}", trailing.act(stamps));
  } else {
    const report::Finding second =
        context.finding(Check::DataRace, trailing.site, "other access", trailing.act(stamps));
    finding.locations.insert(finding.locations.end(), second.locations.begin(), second.locations.end());
  }
  finding.message =
      sameValue ? fmt::format("work-items store the same value to one place in {}", write.objectName())
      : other.site.writes
          ? fmt::format("two work-items write the same place in {}, in no fixed order", write.objectName())
          : fmt::format("one work-item writes a place in {} that another reads, in no fixed order", write.objectName());
  if (!write.isLocated())
    finding.detail = "for example at " + describeElement(write, race.offsetBytes);
  if (write.object.name != other.object.name)
    finding.detail += fmt::format(", which is also part of `{}`", other.object.name);
  if (sameValue)
    finding.severity = report::Severity::Note;
  else
    finding.advice = advise(stamps, write, other);
  return finding;
}

bool haveOneCause(const FaultContext& context, const Stamps& stamps, const Race& a, const Race& b) {
  const std::array first{Side(context, a.write), Side(context, a.other)};
  const std::array second{Side(context, b.write), Side(context, b.other)};
  for (const Side& one : first)
    for (const Side& two : second)
      if (one.site.place == two.site.place)
        return true;
  // The stretches of text between the accesses overlap, so one barrier would part both pairs.
  const auto gap = [](const std::array<Side, 2>& sides) {
    return std::minmax({sides[0].site.place.line, sides[1].site.place.line});
  };
  return stamps.distance(a.write, a.other) != Scope::Device && stamps.distance(b.write, b.other) != Scope::Device &&
         first[0].access.barriersBefore == second[0].access.barriersBefore &&
         first[1].access.barriersBefore == second[1].access.barriersBefore &&
         std::max(gap(first).first, gap(second).first) < std::min(gap(first).second, gap(second).second);
}

} // namespace

std::vector<report::Finding> describeRaces(const FaultContext& context, const Stamps& stamps, const Races& races) {
  std::vector<report::Finding> findings;
  std::vector<std::pair<RaceSites, Race>> left(races.begin(), races.end());
  for (auto cause = left.begin(); cause != left.end();) {
    std::sort(cause, left.end());
    report::Finding finding = describeRace(context, stamps, cause->second, cause->first.sameValue);
    auto end = std::next(cause);
    for (auto member = cause; member != end; ++member)
      end = std::partition(end, left.end(), [&](const auto& other) {
        return (cause->first.sameValue || !other.first.sameValue || other.first.write == member->first.write) &&
               haveOneCause(context, stamps, member->second, other.second);
      });

    // The barrier still puts the accesses in order, and only a device that holds stores back shows any effect.
    const auto isOrdered = [&](const auto& race) {
      return lacksOnlyAFence(stamps, race.second.write, race.second.other);
    };
    if (std::all_of(cause, end, isOrdered))
      finding.severity = std::min(finding.severity, report::Severity::Warning);

    std::size_t related = 0;
    for (; cause != end; ++cause)
      for (const Side& side : {Side(context, cause->second.write), Side(context, cause->second.other)}) {
        report::Location place =
            context.locate(side.site.place, "also", side.site.writes ? "this write races too" : "this read races too");
        if (!quotesLineOf(finding, place) && related++ < mostRelatedPlaces)
          finding.locations.push_back(std::move(place));
      }
    findings.push_back(std::move(finding));
  }
  return findings;
}

} // namespace clarify::runtime

#include "runtime/concurrency/copy_watch.hpp"

#include <fmt/core.h>

namespace clarify::runtime {
namespace {

/// Each access is held against every pending copy.
constexpr std::size_t mostPendingCopies = 256;

} // namespace

void addCopyFault(CopyFaults& faults, std::uint32_t site, const CopyFault& fault) {
  CopyFault& least = faults.try_emplace(site, fault).first->second;
  least = std::min(least, fault);
}

bool CopyWatch::End::overlaps(std::uint64_t begin, std::uint64_t sizeBytes) const {
  if (count == 0 || begin + sizeBytes <= address)
    return false;
  const std::uint64_t last = pitchBytes ? std::min(count - 1, (begin + sizeBytes - 1 - address) / pitchBytes) : 0;
  return begin < address + last * pitchBytes + elementBytes;
}

void CopyWatch::start(const Copy& copy) {
  if (copy.number == 1)
    pending_.clear();
  if (pending_.size() < mostPendingCopies)
    pending_.push_back(copy);
}

void CopyWatch::await(std::uint64_t event) {
  std::erase_if(pending_, [&](const Copy& copy) { return copy.event == event; });
}

void CopyWatch::leave() {
  for (const Copy& copy : pending_)
    addCopyFault(faults_, copy.site, {.neverWaited = true, .stamp = copy.stamp});
}

void CopyWatch::use(std::uint32_t site, std::uint64_t address, std::uint64_t stamp, std::uint64_t started) {
  const compiler::Site& access = code_.sites[site];
  for (const Copy& copy : pending_) {
    if (copy.number > started || stamps_.unitStart(copy.stamp) != stamps_.unitStart(stamp))
      continue;
    const bool toGlobal = code_.sites[copy.site].writes;
    const bool inDestination = (toGlobal ? copy.global : copy.local).overlaps(address, access.accessBytes);
    if (inDestination || (access.writes && (toGlobal ? copy.local : copy.global).overlaps(address, access.accessBytes)))
      addCopyFault(faults_, copy.site, {.useSite = site, .stamp = stamp, .usesDestination = inDestination});
  }
}

report::Finding describeCopyFault(const FaultContext& context, const Stamps& stamps, std::uint32_t site,
                                  const CopyFault& fault) {
  if (fault.neverWaited) {
    report::Finding finding =
        context.finding(Check::AsyncCopy, context.site(site), "copy", "still pending when the group ends");
    finding.message = "an asynchronous copy is never waited for";
    const Size3 group = stamps.workItem(fault.stamp).group;
    finding.detail = fmt::format("first in group ({},{},{})", group[0], group[1], group[2]);
    finding.advice = "keep the event that the copy returns, and give it to wait_group_events before the kernel returns";
    return finding;
  }
  const compiler::Site& use = context.site(fault.useSite);
  const char* verb = use.writes ? "written" : "read";
  report::Finding finding =
      context.finding(Check::AsyncCopy, use, "access", fmt::format("{} while the copy is pending", verb));
  finding.locations.push_back(context.locate(context.site(site).place, "copy", "the copy starts here"));
  finding.message = fmt::format("the {} of an asynchronous copy is {} before the copy is waited for",
                                fault.usesDestination ? "destination" : "source", verb);
  finding.detail = "first in " + describe(stamps.workItem(fault.stamp));
  finding.advice =
      "call wait_group_events with the copy's event before this access; a barrier does not wait for a copy";
  return finding;
}

} // namespace clarify::runtime

#include "watch/checks/unset_result.hpp"

#include "watch/checks/mapping.hpp"
#include "watch/complaint.hpp"
#include "watch/host/address_space.hpp"
#include "watch/host/heap.hpp"
#include "watch/host/tripwire.hpp"

#include <list>
#include <utility>

namespace clarify::watch::unset_result {
namespace {

constexpr std::size_t maxReads = 8;

/// A read or a map that is on its way, or has brought such a result.
struct Read {
  Stamp stamp;
  const Driver& driver;
  std::uint64_t deviceAddress;
  Region host;
  CallSite site;
  std::optional<std::weak_ptr<Storage>> mapped; ///< A map's memory goes with the object.
  bool arrived = false;
  Tripwire wire;
};

[[clang::no_destroy]] std::list<Read> reads;

void watchResult(Read& read) {
  std::optional<report::UnsetResult> result = read.driver.takeUnsetResult(read.deviceAddress, read.host.span());
  if (!result || !exists(read.host))
    return;
  heap::watchBlock(read.host.start());
  const Region bytes(read.host.start() + (result->address - read.deviceAddress), result->sizeBytes);
  read.wire.armForUse(bytes, read.site, [finding = std::move(result->finding)](CallSite used) mutable {
    finding.severity = Severity::Error;
    finding.locations.push_back(at("used", used, "this loads some of them"));
    complain(finding);
  });
}

} // namespace

void vet(const Command& command) {
  reads.remove_if([&](const Read& read) {
    bool isUnmapped = command.type == Command::Type::Unmap && read.host.start() == addressOf(command.mappedPointer);
    return isUnmapped || command.hostTarget.overlaps(read.host);
  });
}

void record(const Command& command) {
  bool isMap = command.type == Command::Type::Map;
  Region host = isMap ? mapping::hostBytesOf(command) : command.hostTarget;
  if (host.empty() || command.accesses.empty() || !isOn(Check::Uninitialized))
    return;
  const Access& access = command.accesses.front();
  std::uint64_t start = access.storage->contents ? addressOf(access.storage->contents) : access.storage->svmAddress;
  if (start == 0 || !access.reads || host.span() != host.sizeBytes() || access.region.span() != host.span())
    return;
  if (reads.size() == maxReads)
    reads.pop_front();
  Read& read = reads.emplace_back(command.stamp, command.call.driver(), start + access.region.start(), host,
                                  command.call.site());
  if (isMap)
    read.mapped = access.storage;
}

void onFinished() {
  reads.remove_if([](Read& read) {
    if (!read.stamp.finished())
      return false;
    if (read.mapped && read.mapped->expired())
      return true;
    if (!std::exchange(read.arrived, true))
      watchResult(read);
    return !read.wire.isArmed();
  });
}

} // namespace clarify::watch::unset_result

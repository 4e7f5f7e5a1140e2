#include "watch/checks/mapping.hpp"

#include "watch/budget.hpp"
#include "watch/checks/transfer_in_flight.hpp"
#include "watch/complaint.hpp"
#include "watch/host/fingerprint.hpp"
#include "watch/host/tripwire.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <map>
#include <set>

namespace clarify::watch {
namespace {

struct Mapping;
using MappingsByAddress = std::multimap<std::uint64_t, Mapping*, std::greater<>>;

struct Mapping {
  Mapping(const Storage& storage, const Command& map);
  ~Mapping();

  const Storage& storage;
  Region region;
  Region host;
  bool writable;
  CallSite site;
  Stamp stamp;
  bool judged; ///< False behind a user event.
  std::optional<Fingerprint> contents;
  CallSite changedAt = CallSite::Unknown;
  Tripwire wire;
  MappingsByAddress::iterator listed;
};

[[clang::no_destroy]] MappingsByAddress mappedRanges;
/// Read-only mappings whose contents have yet to arrive.
[[clang::no_destroy]] std::set<Mapping*> arriving;
[[clang::no_destroy]] std::set<const Storage*> everMapped;
[[clang::no_destroy]] Budget inspections;
[[clang::no_destroy]] Budget footprints;

Mapping::Mapping(const Storage& storage, const Command& map)
    : storage(storage), region(map.accesses.front().region), host(mapping::hostBytesOf(map)),
      writable(map.accesses.front().writes), site(map.call.site()), stamp(map.stamp), judged(!map.isHeldBack()),
      listed(mappedRanges.emplace(host.start(), this)) {}

Mapping::~Mapping() {
  mappedRanges.erase(listed);
  arriving.erase(this);
  transfer_in_flight::forget(host);
}

} // namespace

struct Mappings {
  explicit Mappings(const Storage& storage) : listed(everMapped.insert(&storage).first) {}
  ~Mappings() { everMapped.erase(listed); }

  std::set<const Storage*>::iterator listed;
  std::list<Mapping> current;
  Tripwire whileUnmapped;
};

namespace mapping {
namespace {

Mappings& mappingsOf(Storage& storage) {
  if (!storage.mappings)
    storage.mappings = std::make_shared<Mappings>(storage);
  return *storage.mappings;
}

Mapping* mappingAt(std::uint64_t address) {
  // Mappings may nest, so the nearest start need not be that of the widest.
  constexpr int nearest = 8;
  auto range = mappedRanges.lower_bound(address);
  for (int tried = 0; tried < nearest && range != mappedRanges.end(); ++tried, ++range)
    if (address < range->second->host.end())
      return range->second;
  return nullptr;
}

/// Of several mappings at one address, a writable one ends last: which the program means to end cannot be known.
std::list<Mapping>::iterator findMapping(std::list<Mapping>& mappings, const void* pointer) {
  auto found = mappings.end();
  for (auto mapping = mappings.begin(); mapping != mappings.end(); ++mapping)
    if (mapping->host.start() == addressOf(pointer) && (found == mappings.end() || found->writable))
      found = mapping;
  return found;
}

void reportWrite(Mapping& mapping, CallSite unmapped) {
  mapping.contents.reset();
  complain({.check = Check::Mapping,
            .message =
                fmt::format("the host writes to {} through a mapping that is only for reading", mapping.storage.name()),
            .detail = "a device with memory of its own never sees the change",
            .advice = "map it with CL_MAP_READ | CL_MAP_WRITE",
            .locations = {at("mapped", mapping.site, "mapped without CL_MAP_WRITE"), at("written", mapping.changedAt),
                          at("unmapped", unmapped, "it had changed by here")}});
}

void compareContents(Mapping& mapping, CallSite unmapped) {
  if (mapping.contents && mapping.contents->hasChanged())
    reportWrite(mapping, unmapped);
}

void stopComparing(Mapping& mapping) {
  mapping.contents.reset();
  mapping.wire.disarm();
  arriving.erase(&mapping);
}

void watchReadOnly(Mapping& mapping) {
  Budget::Turn turn = inspections.take(mapping.site);
  mapping.contents.emplace(mapping.host, turn);
  if (turn != Budget::Turn::Skipped)
    mapping.wire.arm(mapping.host, Tripwire::Trigger::Write, Tripwire::Importance::Locating, mapping.site,
                     [&mapping](const Tripwire::Touch& touch) {
                       mapping.changedAt = touch.site;
                       (touch.changed ? reportWrite : compareContents)(mapping, CallSite::Unknown);
                     });
}

void watchUnmapped(Storage& storage, const Region& host, report::Location since) {
  // Lent memory is the business of its own check.
  if (!isOn(Check::Mapping) || storage.loan || storage.fineGrained || host.empty() ||
      !inspections.spend(since.callSite))
    return;
  auto onTouch = [&storage, since](const Tripwire::Touch& touch) {
    bool isSvm = storage.svmAddress != 0;
    bool isBeside = isMapped(storage) && since.role == "mapped";
    complain({.check = Check::Mapping,
              .message = fmt::format("the host touches {} {}", storage.name(),
                                     isBeside ? "past the end of the part that it has mapped"
                                     : isSvm  ? "while it is not mapped"
                                              : "through a pointer that it has unmapped"),
              .advice = isBeside ? "map all that is used; the size is in bytes"
                        : isSvm
                            ? "touch coarse-grained SVM only between clEnqueueSVMMap and clEnqueueSVMUnmap"
                            : "finish with the pointer before clEnqueueUnmapMemObject, or map the object again and use "
                              "the new pointer",
              .locations = {at("touched", touch.site), since}});
  };
  // Another driver may give the memory of a mapping back to the system, and the program may get it from there.
  auto trigger = storage.contents != nullptr ? Tripwire::Trigger::AnyOrTransfer : Tripwire::Trigger::Any;
  mappingsOf(storage).whileUnmapped.arm(host, trigger, Tripwire::Importance::Lingering, since.callSite, onTouch);
}

/// What follows a mapping in the host's address space, if that is the rest of the object.
Region bytesAfter(const Mapping& mapping) {
  const Storage& storage = mapping.storage;
  std::uint64_t base = storage.svmAddress != 0 ? storage.svmAddress : addressOf(storage.contents);
  bool isInPlace = mapping.host.start() == base + mapping.region.start();
  return isInPlace ? Region(mapping.host.end(), storage.sizeBytes - mapping.region.end()) : Region();
}

void watchDiscarded(Mapping& mapping) {
  if (!isOn(Check::Mapping) || !inspections.spend(mapping.site))
    return;
  mapping.wire.armForUse(mapping.host, mapping.site, [&mapping](CallSite used) {
    complain(
        {.check = Check::Mapping,
         .severity = Severity::Warning,
         .message =
             fmt::format("the host reads {} through a mapping that discards its contents", mapping.storage.name()),
         .advice = "map it with CL_MAP_READ or CL_MAP_WRITE to get the contents",
         .locations = {at("read", used), at("mapped", mapping.site, "mapped with CL_MAP_WRITE_INVALIDATE_REGION")}});
  });
}

void recordMap(const Command& command, Storage& storage) {
  Mappings& mappings = mappingsOf(storage);
  mappings.whileUnmapped.disarm();
  Mapping& added = mappings.current.emplace_back(storage, command);
  // A driver may use the same memory for the maps of one object after another.
  if (mappings.current.size() == 1 && !storage.loan)
    Tripwire::disarmWithin(added.host);
  bool staysAsItIs = added.judged && isOn(Check::Mapping);
  for (Mapping& other : mappings.current) {
    if (!other.region.overlaps(added.region))
      continue;
    staysAsItIs = staysAsItIs && !other.writable;
    if (added.writable)
      stopComparing(other);
  }
  if (staysAsItIs)
    arriving.insert(&added);
  bool isOwnMemory = !storage.loan && storage.svmAddress == 0;
  if (command.blocking && !command.accesses.front().reads && isOwnMemory && mappings.current.size() == 1)
    watchDiscarded(added);
  if (mappings.current.size() == 1 && added.judged)
    watchUnmapped(storage, bytesAfter(added), at("mapped", added.site));
}

void recordUnmap(const Command& command, Storage& storage) {
  std::list<Mapping>& mappings = storage.mappings->current;
  auto ended = findMapping(mappings, command.mappedPointer);
  if (ended == mappings.end())
    return;
  bool isAllOfBlock = storage.svmAddress != 0 && mappings.size() == 1;
  Region host = isAllOfBlock ? Region(storage.svmAddress, storage.sizeBytes) : ended->host;
  mappings.erase(ended);
  storage.mappings->whileUnmapped.disarm();
  if (!command.isHeldBack() &&
      std::ranges::none_of(mappings, [&](const Mapping& other) { return other.host.overlaps(host); }))
    watchUnmapped(storage, host, at("unmapped", command.call.site()));
}

bool conflicts(const Access& access, const Mapping& mapping, CallSite site) {
  if (!mapping.judged || !(mapping.writable || access.writes) || !access.region.overlaps(mapping.region))
    return false;
  bool isAllMapped = mapping.region.covers(access.region);
  bool presumably = access.extent >= Access::Extent::Presumed || (access.extent == Access::Extent::Some && isAllMapped);
  if (access.footprint == nullptr || (presumably && isAllMapped))
    return presumably;
  return footprints.spend(site) && collide(access.touching(), {mapping.region, mapping.writable}).value_or(presumably);
}

void reportStillMapped(const Command& command, const Access& access, const Mapping& mapping) {
  complain(
      {.check = Check::Mapping,
       .kernel = command.kernel ? command.kernel->name : "",
       .message = fmt::format("{} {} {} while it is mapped for {}", command.name(), access.writes ? "writes" : "reads",
                              access.storage->name(), mapping.writable ? "writing" : "reading"),
       .advice = fmt::format("call {} before this command, and map it again afterwards",
                             access.storage->svmAddress != 0 ? "clEnqueueSVMUnmap" : "clEnqueueUnmapMemObject"),
       .locations = {at("enqueued", command.call.site()), at("mapped", mapping.site, "this has not been unmapped")}});
}

} // namespace

bool reads(cl_map_flags flags) { return (flags & CL_MAP_WRITE_INVALIDATE_REGION) == 0; }

bool writes(cl_map_flags flags) { return flags != CL_MAP_READ; }

void describeUnmap(Command& command, const std::shared_ptr<Storage>& storage, void* pointer) {
  command.mappedPointer = pointer;
  std::list<Mapping>& mappings = mappingsOf(*storage).current;
  if (auto ended = findMapping(mappings, pointer); ended != mappings.end())
    command.accesses.push_back({storage, ended->region, false, ended->writable,
                                ended->writable ? Access::Extent::Exact : Access::Extent::Unknown});
}

Region hostBytesOf(const Command& map) {
  if (map.accesses.empty())
    return {};
  const Region& region = map.accesses.front().region;
  return region.movedBy(-region.start()).from(map.mappedPointer);
}

bool isMapped(const Storage& storage) { return storage.mappings && !storage.mappings->current.empty(); }

bool isMappedAlready(const Command& map) {
  if (map.accesses.empty())
    return false;
  const Access& access = map.accesses.front();
  return std::ranges::count_if(access.storage->mappings->current,
                               [&](const Mapping& mapping) { return mapping.region.overlaps(access.region); }) > 1;
}

bool holds(std::uint64_t address) { return mappingAt(address) != nullptr; }

bool hasHeld(std::uint64_t address) {
  return std::ranges::any_of(everMapped, [&](const Storage* storage) {
    return storage->contents != nullptr && !storage->loan &&
           address - addressOf(storage->contents) < storage->sizeBytes;
  });
}

std::optional<Variable> bufferMappingAt(std::uint64_t address, CallSite& mapped) {
  const Mapping* mapping = mappingAt(address);
  if (mapping == nullptr || mapping->storage.loan || std::string_view(mapping->storage.noun) != "buffer")
    return std::nullopt;
  mapped = mapping->site;
  std::uint64_t end = mapping->host.end();
  while (const Mapping* next = mappingAt(end))
    end = next->host.end();
  return Variable{"the mapping of " + mapping->storage.name(), {mapping->host.start(), end - mapping->host.start()}};
}

void onSvmAllocated(Storage& block) {
  watchUnmapped(block, {block.svmAddress, block.sizeBytes}, at("allocated", block.created));
}

void vet(Command& command) {
  Tripwire::onTransfer(command.hostSource, command.call.site());
  Tripwire::onTransfer(command.hostTarget, command.call.site());
  if (Mapping* filled = mappingAt(command.hostTarget.start()); filled != nullptr && filled->writable)
    filled->wire.disarm();
  for (const Access& access : command.accesses) {
    if (!access.storage->mappings || command.type == Command::Type::Map)
      continue;
    for (Mapping& mapping : access.storage->mappings->current) {
      if (command.type == Command::Type::Unmap && mapping.host.start() == addressOf(command.mappedPointer))
        compareContents(mapping, command.call.site());
      else if (access.writes && access.region.overlaps(mapping.region))
        stopComparing(mapping);
    }
  }
}

void record(const Command& command) {
  for (const Access& access : command.accesses) {
    if (command.type == Command::Type::Map)
      return recordMap(command, *access.storage);
    if (command.type == Command::Type::Unmap)
      return recordUnmap(command, *access.storage);
    if (!isMapped(*access.storage) || command.isHeldBack())
      continue;
    std::list<Mapping>& mappings = access.storage->mappings->current;
    auto mapping = std::find_if(mappings.begin(), mappings.end(),
                                [&](auto& each) { return conflicts(access, each, command.call.site()); });
    if (mapping != mappings.end())
      reportStillMapped(command, access, *mapping);
  }
}

void onFinished() {
  std::erase_if(arriving, [](Mapping* mapping) {
    if (mapping->stamp.finished())
      watchReadOnly(*mapping);
    return mapping->stamp.finished();
  });
}

} // namespace mapping
} // namespace clarify::watch

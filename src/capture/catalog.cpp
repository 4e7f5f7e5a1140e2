#include "capture/catalog.hpp"

#include "capture/format_error.hpp"
#include "capture/framing.hpp"
#include "support/volume.hpp"

#include <set>

namespace clarify::capture {

void Catalog::refuseId() { throw FormatError("the capture is damaged: a record names an object that does not exist"); }

const Catalog::Entry& Catalog::find(Id id) const {
  auto entry = entries_.find(id);
  if (entry == entries_.end())
    refuseId();
  return entry->second;
}

void Catalog::keep(Id id, Entry entry) {
  requireIntact(id != 0 && !entries_.contains(id), "two records have the same id");
  for (Id used : entry.uses)
    ++entries_.at(used).users;
  entry.sizeBytes += sizeof(Entry);
  keptBytes_ += entry.sizeBytes;
  entries_.emplace(id, std::move(entry));
}

void Catalog::drop(Id id) {
  const Entry& entry = find(id);
  requireIntact(entry.users == 0, "an object is released while it is in use");
  for (Id used : entry.uses)
    --entries_.at(used).users;
  keptBytes_ -= entry.sizeBytes;
  entries_.erase(id);
}

bool Catalog::hasOpenCommand() const {
  return std::ranges::any_of(entries_, [](auto& entry) { return std::holds_alternative<Begin>(entry.second.record); });
}

Ends Catalog::endsOf(const Transfer& transfer) const {
  auto at = [&](const Place& place) { return place.memory != 0 ? &get<Memory>(place.memory) : nullptr; };
  return {at(transfer.source), at(transfer.destination)};
}

std::vector<Id> Catalog::check(const Memory& memory) const {
  if (memory.site != 0)
    get<Site>(memory.site);
  requireIntact(memory.sizeBytes != 0 && memory.sizeBytes <= maxObjectBytes, "a memory object has an impossible size");
  std::uint64_t spanBytes = memory.sizeBytes;
  if (memory.image) {
    std::optional<std::uint64_t> span = spanOf(*memory.image);
    const Size3& extent = memory.image->extent;
    requireIntact(span && memory.sizeBytes == volume(extent) * memory.image->pixelBytes && memory.svmAddress == 0,
                  "an image has an impossible shape");
    spanBytes = *span;
  }
  if (memory.parent == 0) {
    requireIntact(memory.offsetBytes == 0 && spanBytes == memory.sizeBytes, "an object without a parent has an offset");
    return {};
  }
  const auto& root = get<Memory>(memory.parent);
  requireIntact(root.parent == 0 && memory.svmAddress == 0 && spanBytes <= root.sizeBytes &&
                    memory.offsetBytes <= root.sizeBytes - spanBytes,
                "an object lies outside its parent");
  return {root.id};
}

std::vector<Id> Catalog::check(const Launch& launch) const {
  get<Program>(launch.program);
  requireIntact(launch.dimensions >= 1 && launch.dimensions <= 3, "a launch has an impossible number of dimensions");
  std::vector<Id> uses = launch.indirect;
  for (Id id : launch.indirect)
    requireIntact(get<Memory>(id).svmAddress != 0, "a launch has a pointer to what is not SVM");
  for (const Argument& argument : launch.arguments) {
    if (argument.memory == 0)
      continue;
    const auto& memory = get<Memory>(argument.memory);
    requireIntact(argument.offsetBytes <= (memory.svmAddress != 0 ? memory.sizeBytes : 0),
                  "an argument points outside its object");
    uses.push_back(memory.id);
  }
  return uses;
}

std::vector<Id> Catalog::check(const Begin& begin) const {
  get<Device>(begin.device);
  if (begin.site != 0)
    get<Site>(begin.site);
  std::vector<Id> uses;
  std::uint64_t hostBytes = 0;
  const auto* launch = std::get_if<Launch>(&begin.work);
  if (launch != nullptr) {
    uses = check(*launch);
  } else {
    const auto& transfer = std::get<Transfer>(begin.work);
    Ends ends = endsOf(transfer);
    requireIntact(isWellFormed(transfer, ends), "a transfer does not fit its objects");
    if (std::optional<Rows> host = hostRowsOf(transfer, ends); host && transfer.kind != Transfer::Kind::Map)
      hostBytes = host->span();
    uses = {transfer.source.memory, transfer.destination.memory};
    std::erase(uses, 0);
  }
  requireIntact(begin.host.sizeBytes() == hostBytes, "a command has the wrong number of host bytes");

  std::set<Id> roots;
  for (Id id : uses)
    roots.insert(rootOf(get<Memory>(id)));
  for (const Snapshot& snapshot : begin.before)
    requireIntact(roots.erase(snapshot.memory) == 1 &&
                      snapshot.contents.sizeBytes() == get<Memory>(snapshot.memory).sizeBytes,
                  "a snapshot does not match its command");
  requireIntact(roots.empty(), "a command lacks a snapshot");
  if (launch != nullptr)
    uses.push_back(launch->program);
  return uses;
}

void Catalog::check(const End& end) const {
  const auto& begin = get<Begin>(end.id);
  if (end.status != 0 || end.withheld)
    return requireIntact(end.after.empty() && end.host.chunks.empty(), "a command that did not run has results");
  auto matches = [](const Snapshot& before, const Snapshot& after) {
    return before.memory == after.memory && before.contents.sizeBytes() == after.contents.sizeBytes();
  };
  requireIntact(std::ranges::equal(begin.before, end.after, matches), "a snapshot does not match its command");
  std::optional<std::uint64_t> hostBytes = 0;
  if (const auto* transfer = std::get_if<Transfer>(&begin.work); transfer && transfer->kind == Transfer::Kind::Read) {
    hostBytes = begin.host.sizeBytes();
  } else if (transfer != nullptr && transfer->kind == Transfer::Kind::Map) {
    std::optional<Rows> rows = hostRowsOf(withMappedPitches(*transfer, end), endsOf(*transfer));
    hostBytes = rows ? std::optional(rows->span()) : std::nullopt;
  }
  requireIntact(end.host.sizeBytes() == hostBytes, "a command has the wrong number of host bytes");
}

void Catalog::admit(const Record& record, std::size_t sizeBytes) {
  if (const auto* begin = std::get_if<Begin>(&record)) {
    keep(begin->id, {.record = record, .sizeBytes = sizeBytes, .uses = check(*begin)});
  } else if (const auto* end = std::get_if<End>(&record)) {
    check(*end);
    drop(end->id);
  } else if (const auto* memory = std::get_if<Memory>(&record)) {
    keep(memory->id, {.record = record, .sizeBytes = sizeBytes, .uses = check(*memory)});
  } else if (const auto* program = std::get_if<Program>(&record)) {
    get<Device>(program->device);
    requireIntact(!program->opaque.empty() || program->units.size() == 1 ||
                      (program->linkOptions && !program->units.empty()),
                  "a program has the wrong number of sources");
    keep(program->id, {record, sizeBytes});
  } else if (const auto* device = std::get_if<Device>(&record)) {
    keep(device->id, {record, sizeBytes});
  } else if (const auto* site = std::get_if<Site>(&record)) {
    keep(site->id, {record, sizeBytes});
  } else if (const auto* release = std::get_if<Release>(&record)) {
    if (!std::holds_alternative<Program>(find(release->id).record))
      get<Memory>(release->id);
    drop(release->id);
  } else if (const auto* skipped = std::get_if<Skipped>(&record)) {
    for (Id id : skipped->memory)
      requireIntact(get<Memory>(id).parent == 0, "skipped work names what is not a root");
  }
}

} // namespace clarify::capture

#include "diagnose/command.hpp"

#include "report/report.hpp"

#include <utility>

namespace clarify::diagnose {
namespace {

using capture::Id;

std::vector<Id> objectsOf(const Command& command) {
  if (const capture::Transfer* transfer = command.transfer())
    return {transfer->source.memory, transfer->destination.memory};
  std::vector<Id> objects = command.launch()->indirect;
  for (const capture::Argument& argument : command.launch()->arguments)
    if (argument.kind == capture::Argument::Kind::Memory)
      objects.push_back(argument.memory);
  return objects;
}

template <class T> std::shared_ptr<const T> share(std::shared_ptr<const T>& kept, const T& record) {
  if (!kept)
    kept = std::make_shared<const T>(record);
  return kept;
}

} // namespace

capture::Ends Command::ends() const {
  const auto find = [&](Id id) { return id != 0 ? &memory.at(id) : nullptr; };
  return {find(transfer()->source.memory), find(transfer()->destination.memory)};
}

Command CommandMaker::complete(capture::Begin begin) {
  Command command{.begin = std::move(begin)};
  command.device = share(devices_[command.begin.device], reader_.device(command.begin.device));
  if (const capture::Launch* launch = command.launch())
    command.program = share(programs_[launch->program], reader_.program(launch->program));
  for (const Id named : objectsOf(command))
    for (Id id = named; id != 0;)
      id = command.memory.try_emplace(id, reader_.memory(id)).first->second.parent;
  command.callSite = number(command.begin.site);
  for (const auto& [id, memory] : command.memory)
    command.createdAt[id] = number(memory.site);
  return command;
}

report::CallSite CommandMaker::number(Id site) {
  const auto [entry, isNew] = numbers_.try_emplace(site, static_cast<report::CallSite>(sites_.size()));
  if (isNew)
    sites_.push_back(site);
  return entry->second;
}

report::Entry CommandMaker::locate(report::Finding finding) const {
  report::Entry entry;
  for (const report::Location& location : std::exchange(finding.locations, {})) {
    const capture::Site& site = reader_.site(sites_.at(static_cast<std::size_t>(location.callSite)));
    if (site.places.empty())
      finding.locations.push_back(location);
    else
      report::appendFrames(location, site.places, finding.locations);
    entry.stacks.resize(finding.locations.size(), site.places.empty() ? site.stack : report::CallStack{});
  }
  entry.finding = std::move(finding);
  return entry;
}

} // namespace clarify::diagnose

#include "diagnose/reduce/object_names.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clarify::reduce {
namespace {

bool isPlainName(std::string_view name) {
  constexpr std::size_t longest = 40;
  return !name.empty() && name.size() <= longest &&
         std::ranges::all_of(name, [](char c) { return c > 0 && (std::isalnum(c) != 0 || c == '_'); });
}

} // namespace

ObjectNames::ObjectNames(const diagnose::Command& command) : parameters_(parametersOf(command)) {
  for (std::size_t index = 0; index < parameters_.size(); index++) {
    std::string& name = parameters_[index].name;
    name = distinct(isPlainName(name) ? name : fmt::format("argument{}", index));
    if (capture::Id memory = command.launch()->arguments[index].memory; memory != 0)
      objects_.emplace(memory, name);
  }
  objects_.emplace(0, distinct("host"));
  if (const capture::Transfer* transfer = command.transfer()) {
    objects_.emplace(transfer->source.memory, distinct("source"));
    objects_.emplace(transfer->destination.memory, distinct("destination"));
  }
  for (const auto& [id, memory] : command.memory)
    if (!objects_.contains(id))
      objects_.emplace(id, distinct(memory.svmAddress != 0 ? "shared" : "parent"));
}

std::string ObjectNames::distinct(std::string name) {
  if (taken_.contains(name))
    name += std::to_string(taken_.size());
  while (!taken_.insert(name).second)
    name += '_';
  return name;
}

std::string spellSizes(const capture::Size3& sizes, std::size_t count) {
  return fmt::format("{{{}}}", fmt::join(sizes.begin(), sizes.begin() + std::min(count, sizes.size()), ", "));
}

} // namespace clarify::reduce

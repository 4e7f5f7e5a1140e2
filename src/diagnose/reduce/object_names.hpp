#pragma once

#include "diagnose/reduce/parameters.hpp"

#include <set>

namespace clarify::reduce {

/// What the reproducer and the report call a command's arguments and objects. Each name is a distinct C identifier.
class ObjectNames {
public:
  explicit ObjectNames(const diagnose::Command& command);

  const std::vector<Parameter>& parameters() const { return parameters_; }
  /// 0 is the host's end of a transfer.
  const std::string& of(capture::Id memory) const { return objects_.at(memory); }

private:
  std::string distinct(std::string name);

  std::vector<Parameter> parameters_;
  std::map<capture::Id, std::string> objects_;
  std::set<std::string> taken_;
};

/// "{64, 4}", with that many of the numbers.
std::string spellSizes(const capture::Size3& sizes, std::size_t count = 3);

} // namespace clarify::reduce

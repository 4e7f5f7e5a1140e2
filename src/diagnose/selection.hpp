#pragma once

#include "diagnose/command.hpp"
#include "report/reporter.hpp"

namespace clarify::diagnose {

/// One of several parts of the work, which together are all of it: every `count`th command.
struct Shard {
  std::uint64_t index = 0;
  std::uint64_t count = 1;
};

/// Which of a stream's commands are judged.
class Selection {
public:
  /// `filters` applies `--kernel` and `--launches`.
  Selection(bool filters, Shard shard) : filters_(filters), shard_(shard) {}

  /// Once for each command, in order.
  bool selects(const Command& command) {
    const capture::Launch* launch = command.launch();
    if (filters_ && launch && !report::selectLaunch(launch->kernel))
      return false;
    // Counted apart, or a program that alternates between the two would give one shard all its launches.
    return (launch ? launches_ : transfers_)++ % shard_.count == shard_.index;
  }

private:
  bool filters_;
  Shard shard_;
  std::uint64_t launches_ = 0;
  std::uint64_t transfers_ = 0;
};

} // namespace clarify::diagnose

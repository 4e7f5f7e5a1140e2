#include "watch/order.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <array>
#include <set>

namespace clarify::watch {
namespace {

struct Enqueued {
  Clock clock;
  Stamp stamp;
  std::set<std::size_t> follows; ///< The plain model: itself and every command before it.
};

/// Commands in an in-order queue (0) and an out-of-order one (1), with random wait lists and waits of the host.
void compareWithModel(std::size_t count, bool isExact) {
  std::array<QueueOrder, 2> queues;
  std::array<std::set<std::size_t>, 2> barriers;
  std::vector<Enqueued> commands;
  std::set<std::size_t> finished;
  auto below = [](std::size_t limit) { return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, limit)); };
  for (std::size_t index = 0; index < count; ++index) {
    std::size_t queue = below(4) == 0 ? 0 : 1;
    Enqueued command{.clock = queues[queue].barrier(), .follows = barriers[queue]};
    if (index != 0 && below(3) == 0) {
      const Enqueued& awaited = commands[below(index)];
      command.clock.add(awaited.clock);
      command.follows.insert(awaited.follows.begin(), awaited.follows.end());
    }
    command.stamp = queues[queue].append(command.clock, queue == 0);
    command.follows.insert(index);
    if (queue == 0)
      barriers[queue] = command.follows;
    commands.push_back(command);
    if (below(10) == 0) {
      const Enqueued& awaited = commands[below(index + 1)];
      awaited.clock.markFinished();
      finished.insert(awaited.follows.begin(), awaited.follows.end());
    }
    for (std::size_t earlier = 0; earlier < index; ++earlier) {
      bool expected = command.follows.contains(earlier) || finished.contains(earlier);
      bool found = command.clock.follows(commands[earlier].stamp);
      if (isExact || expected)
        RC_ASSERT(found == expected);
    }
  }
}

RC_GTEST_PROP(Order, IsExactForFewIndependentCommands, ()) { compareWithModel(30, true); }

RC_GTEST_PROP(Order, NeverLosesAnOrderAmongMany, ()) { compareWithModel(120, false); }

} // namespace
} // namespace clarify::watch

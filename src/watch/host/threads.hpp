#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clarify::watch {

/// Of this process. Empty if the system does not tell.
std::vector<pid_t> listThreads();

struct ThreadActivity {
  long systemCall = -1; ///< The one that it sleeps in, if any.
  std::array<std::uint64_t, 6> arguments{};
  std::uint64_t nextInstruction = 0;
};

std::optional<ThreadActivity> activityOf(pid_t thread);

/// Nothing, unless every other thread sleeps on a lock, a condition or another thread with no time-out, and no timer is
/// set. If two calls give equal descriptions, no thread ran between them, and so none ever will.
std::optional<std::string> describeEndlessSleep();

} // namespace clarify::watch

#pragma once

#include <optional>
#include <string>

namespace clarify::watch {

/// Nothing, unless every other thread sleeps on a lock, a condition or another thread with no time-out, and no timer is
/// set. If two calls give equal descriptions, no thread ran between them, and so none ever will.
std::optional<std::string> describeEndlessSleep();

} // namespace clarify::watch

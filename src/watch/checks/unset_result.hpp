#pragma once

#include "watch/command.hpp"

/// A result that comes from an uninitialised value is a warning when it is read back, which the device reports. This
/// makes it an error once the host is seen to use it.
/// Not seen: a use of any but the first run of such bytes, or of those that a rectangle brought.
namespace clarify::watch::unset_result {

void vet(const Command& command);
void record(const Command& command);
void onFinished();

} // namespace clarify::watch::unset_result

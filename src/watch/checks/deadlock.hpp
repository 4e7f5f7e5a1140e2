#pragma once

#include "watch/command.hpp"

/// A wait that nothing can end. A wait behind a user event is ended, by failing the event, once the event has no handle
/// left or every thread of the process sleeps with no time-out. A command that was never flushed stays CL_QUEUED for a
/// while, as on a lazy driver, to see whether the program only polls.
/// Not seen: the first kind, in a process with a thread that keeps waking.
namespace clarify::watch::deadlock {

/// The host is about to wait for `clock`, and does so for as long as the result lives.
std::shared_ptr<void> watchWait(Call& call, const Clock& clock);

/// The program releases its last reference. True if the driver's must be kept, to end a wait with it later.
bool onLastRelease(const Event& event);

void onEnqueued(Event* event);
void onFlush();
/// Whether a query of the event's status is to answer CL_QUEUED, whatever the driver says.
bool staysQueued(Call& call, Event& event);

} // namespace clarify::watch::deadlock

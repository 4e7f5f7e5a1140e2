#pragma once

#include "watch/objects.hpp"

/// Whether the driver has really done all that it has been given, whatever the host has been told. Only then is it sure
/// to leave the host's memory alone. Waiting for that changes no finding, since those go by what the host knows.
namespace clarify::watch::idleness {

void onEnqueued(const std::shared_ptr<Queue>& queue);
/// Before the driver hears of it.
void onLastRelease(Queue& queue);

/// From now on a command may be waiting for the host, in a way that we cannot see.
void neverWait();
/// A callback of the program's may need a lock that the waiting thread holds, so nothing waits while one is pending.
void countPendingCallbacks(int change);

bool isIdle();
/// Gives up the lock while it waits. It does not wait for what the host may be holding back.
void waitUntilIdle();

} // namespace clarify::watch::idleness

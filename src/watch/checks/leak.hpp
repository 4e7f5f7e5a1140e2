#pragma once

#include "watch/command.hpp"

/// Objects that are never released are a note at exit, and a warning if one line kept making more of them.
/// Not seen: anything in a process that does not exit.
namespace clarify::watch::leak {

void onCreated(const Handle& handle);
void onReleased(const Handle& handle);
/// The host has waited for the device, which is what marks the steps of a long run.
void onWait();

} // namespace clarify::watch::leak
